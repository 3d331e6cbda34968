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

mod base;
mod command;
mod experiments;
mod inputs;
mod learning;
mod presentation;
mod simulation;

pub use base::units::{MachineId, TaskId, Time};
pub use command::Program;
pub use simulation::model::{Offer, Plan, Running, View};
pub use simulation::policies::Policy;
