//! A discrete-event simulator that compares scheduling policies on machines that come and go.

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
