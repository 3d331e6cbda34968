//! What a scheduler can observe, and the moves that it can make.

mod checkpoint;
mod offer;
mod plan;
mod price;
mod run_times;
mod search;
mod update;
mod view;

pub(crate) use checkpoint::{Checkpoints, Every, Pauses, Progress};
pub use offer::Offer;
pub(crate) use offer::Shortlist;
pub use plan::Plan;
pub(crate) use plan::Requests;
pub(crate) use run_times::RunTimes;
pub use view::{Running, View};
