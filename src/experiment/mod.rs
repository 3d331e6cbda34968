//! Experiments: which runs there are, doing them, and keeping their results.

mod execute;
mod identity;
mod manifest;
mod policies;
mod publish;
mod record;
mod results;
mod staging;
mod store;

pub(crate) use execute::{Job, Progress};
pub(crate) use manifest::Manifest;
pub(crate) use publish::Publication;
pub(crate) use record::Status;
pub(crate) use results::{Measure, Results, Series};
pub(crate) use staging::StudyFolder;
pub(crate) use store::Store;
