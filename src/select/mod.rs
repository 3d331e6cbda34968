//! Policies that choose among other policies.

mod best;
mod cases;
mod features;
mod selector;
mod training;

use std::sync::Arc;

pub(crate) use cases::Churn;
pub(crate) use selector::Selector;
pub(crate) use training::Training;

use crate::policy::PolicyMaker;

/// A policy that a selector may choose.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) label: Arc<str>,
    pub(crate) make: PolicyMaker,
}
