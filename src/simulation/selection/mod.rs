//! Policies that choose among other policies.
//!
//! Best selection *rehearses* every candidate on what is known, and runs the one that ends first.
//! That is slow, so the other selectors learn to guess its choice: `training` lets best selection
//! label the events of generated `cases`, and a classifier learns from their `features`.

mod best;
mod cases;
mod cost;
mod features;
mod fit;
mod moments;
mod rehearsal;
mod selector;
mod training;

use std::sync::Arc;

pub(crate) use cases::{Churn, Mix};
pub(crate) use cost::{Cost, TIMED_MACHINES, TIMED_TASKS};
pub(crate) use features::Features;
pub(crate) use training::{Event, Training};

use self::selector::Selector;
use crate::base::guard::Failure;
use crate::learning::classifiers::Model;
use crate::simulation::model::View;
use crate::simulation::policies::Strategy;

/// The policies that a selector may choose.
pub(crate) type Candidates = Arc<[Strategy]>;

/// The selector that asks a classifier, which was trained on these `features`.
pub(crate) fn by_model(
    label: &str,
    candidates: &Candidates,
    model: Arc<Model>,
    features: Features,
) -> Strategy {
    let is_users = matches!(*model, Model::Own(_));
    let selector =
        selector(label, candidates, move |view| model.classify(&features.describe(view)));
    Strategy { has_users_code: is_users || selector.has_users_code, ..selector }
}

/// Best selection.
pub(crate) fn by_rehearsal(label: &str, candidates: &Candidates) -> Strategy {
    let rehearsed = candidates.clone();
    selector(label, candidates, move |view| best::choose(view, &rehearsed))
}

fn selector(
    label: &str,
    candidates: &Candidates,
    choose: impl Fn(&View) -> Result<usize, Failure> + Clone + Send + Sync + 'static,
) -> Strategy {
    let (has_users_code, candidates) = (has_users_code(candidates), candidates.clone());
    let make = Arc::new(move || Box::new(Selector::new(candidates.clone(), choose.clone())) as _);
    Strategy { label: label.into(), make, has_users_code }
}

fn has_users_code(candidates: &[Strategy]) -> bool {
    candidates.iter().any(|candidate| candidate.has_users_code)
}
