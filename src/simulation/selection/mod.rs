//! Policies that choose among other policies.

mod best;
mod cases;
mod cost;
mod features;
mod fit;
mod moments;
mod selector;
mod stored;
mod training;

use std::sync::Arc;

pub(crate) use cases::{Churn, Mix};
pub(crate) use cost::{Cost, TIMED_MACHINES, TIMED_TASKS};
pub(crate) use stored::{Named, StoredSelector};
pub(crate) use training::{Event, Training};

use self::selector::Selector;
use crate::learning::classifiers::Model;
use crate::simulation::engine::Reschedule;
use crate::simulation::model::View;

use crate::simulation::policies::PolicyMaker;

/// A policy that a selector may choose.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) label: Arc<str>,
    pub(crate) make: PolicyMaker,
}

/// The selector that asks a classifier.
pub(crate) fn by_model(candidates: Arc<[Candidate]>, model: Arc<Model>) -> PolicyMaker {
    Arc::new(move || {
        let model = model.clone();
        Box::new(Selector::new(candidates.clone(), move |view: &View| {
            model.classify(&features::describe(view))
        }))
    })
}

/// Best selection.
pub(crate) fn by_rehearsal(candidates: Arc<[Candidate]>, reschedule: Reschedule) -> PolicyMaker {
    Arc::new(move || {
        let rehearsed = candidates.clone();
        Box::new(Selector::new(candidates.clone(), move |view: &View| {
            best::choose(view, &rehearsed, reschedule)
        }))
    })
}
