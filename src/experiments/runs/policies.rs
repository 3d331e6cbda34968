//! Gets each cell's policy ready to run, training selectors where that is needed.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Progress, identity};
use crate::experiments::scenario::{PolicyKind, Setup};
use crate::learning::classifiers::Dataset;
use crate::simulation::policies::PolicyMaker;
use crate::simulation::selection::{self, Mix};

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
        let candidates = setup.selector.candidates.clone();
        let classifier = match &built.item {
            PolicyKind::Plain(make) | PolicyKind::Registered(make) => return make.clone(),
            PolicyKind::External(external) => {
                let (external, timeout) = (external.clone(), setup.settings.scheduler.timeout.0);
                return Arc::new(move || external.policy(timeout));
            }
            PolicyKind::BestSelection => {
                return selection::by_rehearsal(candidates, setup.rules.reschedule);
            }
            PolicyKind::Trained(model) => return selection::by_model(candidates, model.clone()),
            PolicyKind::Learning(classifier) => *classifier,
        };
        let identity = identity::of_training(setup, predictor);
        let trained =
            self.trained.entry(format!("{identity} {:?}", built.resolved)).or_insert_with(|| {
                progress.stage(&format!(
                    "training {} for {}",
                    built.label, setup.predictors[predictor].label
                ));
                let training = setup.training(predictor);
                let data = self
                    .datasets
                    .entry(identity)
                    .or_insert_with(|| training.dataset(&training.events(Mix::Varied)));
                selection::by_model(candidates, Arc::new(training.fit(classifier, data)))
            });
        trained.clone()
    }
}
