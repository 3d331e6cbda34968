//! Gets each cell's policy ready to run, training selectors where that is needed.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Progress, identity};
use crate::learn::{Dataset, Nnge};
use crate::policy::PolicyMaker;
use crate::scenario::{PolicyKind, Setup};
use crate::select::{Selector, Training};

/// Shares training between the sweep points that agree on all that it depends on.
#[derive(Default)]
pub(super) struct Policies {
    datasets: HashMap<String, Dataset>,
    trained: HashMap<String, PolicyMaker>,
}

impl Policies {
    pub(super) fn prepare(
        &mut self,
        setup: &Setup,
        cell: usize,
        progress: &dyn Progress,
    ) -> PolicyMaker {
        let (policy, predictor) = setup.cell(cell);
        let built = &setup.policies[policy];
        let pruning = match &built.item {
            PolicyKind::Plain(make) => return make.clone(),
            PolicyKind::Learned(pruning) => *pruning,
        };
        let identity = identity::of_training(setup, predictor);
        let trained =
            self.trained.entry(format!("{identity} {:?}", built.resolved)).or_insert_with(|| {
                progress.stage(&format!(
                    "training {} for {}",
                    built.label, setup.predictors[predictor].label
                ));
                let seed = setup.seed().of("training");
                let data = self.datasets.entry(identity).or_insert_with(|| {
                    let training = Training {
                        candidates: setup.candidates.clone(),
                        rules: setup.rules.clone(),
                        predictor: setup.predictors[predictor].item.clone(),
                        churn: setup.grid.churn(),
                        cases: setup.settings.selector.cases.0,
                        seed,
                    };
                    training.dataset(&training.events())
                });
                let (candidates, model) = (
                    setup.candidates.clone(),
                    Arc::new(pruning.prune(Nnge::fit(data), data, false, seed.of("pruning"))),
                );
                Arc::new(move || Box::new(Selector::learned(candidates.clone(), model.clone())))
            });
        trained.clone()
    }
}
