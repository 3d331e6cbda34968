//! A discrete-event simulator that compares scheduling policies on machines that come and go.
//!
//! The library is for adding a policy of your own. Implement [`Policy`], register it with a
//! [`Program`], and you have the whole `idlegrid` command, in whose scenarios it can be named:
//!
//! ```no_run
//! use idlegrid::{Plan, Policy, Program};
//!
//! /// Each task goes to the machine that completes it soonest.
//! struct Soonest;
//!
//! impl Policy for Soonest {
//!     fn decide(&mut self, plan: &mut Plan) {
//!         for task in plan.pending().collect::<Vec<_>>() {
//!             if let Some(offer) = plan.best_offer(task) {
//!                 plan.assign(task, offer.machine);
//!             }
//!         }
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Program::new().policy("soonest", || Soonest).main()
//! }
//! ```
//!
//! A [`Plan`] takes the policy's moves, and reads as a [`View`] of all that may be known.

mod chart;
mod checked;
mod cli;
mod digest;
mod distribution;
mod engine;
mod error;
mod experiment;
mod figure;
mod input;
mod learn;
mod limits;
mod measure;
mod output;
mod platform;
mod policy;
mod predict;
mod report;
mod rng;
mod scenario;
mod select;
mod state;
mod stats;
mod study;
mod trace;
mod units;
mod versioned;
mod workload;

pub use cli::Program;
pub use policy::Policy;
pub use state::{Offer, Plan, Running, View};
pub use units::{MachineId, TaskId, Time};
