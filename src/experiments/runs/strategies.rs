//! Gets each cell's policy ready to run, training selectors where that is needed.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;

use super::Progress;
use crate::base::guard::Failure;
use crate::experiments::scenario::{PolicyKind, Setup};
use crate::learning::classifiers::{Dataset, Learner, Model};
use crate::simulation::policies::{Role, Strategy};
use crate::simulation::selection::{self, Mix};

/// Shares training between the cells that agree on all that it depends on.
#[derive(Default)]
pub(crate) struct Strategies {
    /// By the digest of the training's key; and by that with the classifier's settings.
    datasets: HashMap<String, Result<Dataset, Failure>>,
    models: HashMap<(String, String), Result<Arc<Model>, Failure>>,
}

impl Strategies {
    /// Fails if users' code does so in training.
    pub(crate) fn prepare(
        &mut self,
        setup: &Setup,
        cell: usize,
        progress: &dyn Progress,
    ) -> Result<Strategy, Failure> {
        let (policy, selector) = (setup.policy(cell), &setup.selector);
        let by_model = |model| {
            selection::by_model(
                &policy.label,
                &selector.candidates,
                model,
                selector.features.clone(),
            )
        };
        Ok(match &policy.item {
            PolicyKind::Plain(make) => Strategy::built_in(&policy.label, make.clone()),
            PolicyKind::Registered(make) => {
                Strategy::users(&policy.label, make.clone(), Role::Entry)
            }
            // Its process has a timeout of its own.
            PolicyKind::External(external) => {
                let (external, timeout) = (external.clone(), setup.settings.scheduler.timeout.0);
                Strategy::built_in(&policy.label, Arc::new(move || external.policy(timeout)))
            }
            PolicyKind::BestSelection => {
                selection::by_rehearsal(&policy.label, &selector.candidates)
            }
            PolicyKind::Trained(model) => by_model(model.clone()),
            PolicyKind::Learning(learner) => by_model(self.train(setup, cell, learner, progress)?),
        })
    }

    fn train(
        &mut self,
        setup: &Setup,
        cell: usize,
        learner: &Learner,
        progress: &dyn Progress,
    ) -> Result<Arc<Model>, Failure> {
        let (policy, key) = (setup.policy(cell), setup.training_key(cell));
        let key = key.expect("the policy is a selector").digest();
        let model = self.models.entry((key.clone(), json!(policy.resolved).to_string()));
        let train = || {
            let predictor_label = &setup.predictor_entry(cell).label;
            progress.stage(&format!("training {} for {predictor_label}", policy.label));
            let training = setup.training(setup.variant(cell).rules, setup.predictor(cell));
            let label_events = || Ok(training.dataset(&training.events(Mix::Varied)?));
            let data = self.datasets.entry(key).or_insert_with(label_events);
            training.fit(learner, data.as_ref().map_err(Failure::clone)?).map(Arc::new)
        };
        model.or_insert_with(train).clone()
    }
}
