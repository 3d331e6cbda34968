//! All that a scenario can name.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::registry::{Registry, Standing, about};
use crate::base::error::{folded, quoted};
use crate::learning::classifiers::{Learner, Model};
use crate::learning::predictors::PredictorMaker;
use crate::simulation::policies::{External, Policy, PolicyMaker};

#[derive(Clone)]
pub(crate) enum PolicyKind {
    Plain(PolicyMaker),
    /// Compiled in from outside this crate.
    Registered(PolicyMaker),
    External(External),
    /// A selector that has yet to be trained.
    Learning(Learner),
    Trained(Arc<Model>),
    BestSelection,
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) policies: Registry<PolicyKind>,
    pub(crate) predictors: Registry<Option<PredictorMaker>>,
    pub(crate) classifiers: Registry<Learner>,
}

impl Default for Catalog {
    fn default() -> Self {
        let (mut policies, classifiers) =
            (super::policies::registry(), super::classifiers::registry());
        policies.kinds.extend(classifiers.kinds.iter().map(|kind| {
            kind.map(|classifier| {
                PolicyKind::Learning(super::classifiers::for_selection(classifier))
            })
        }));
        Self { policies, predictors: super::predictors::registry(), classifiers }
    }
}

impl PolicyKind {
    pub(crate) fn is_selector(&self) -> bool {
        matches!(self, Self::Learning(_) | Self::Trained(_) | Self::BestSelection)
    }
}

impl Catalog {
    pub(crate) fn register<S, P>(
        &mut self,
        name: &str,
        make: impl Fn(&S) -> P + Send + Sync + 'static,
    ) -> Result<(), String>
    where
        S: DeserializeOwned + Send + Sync + 'static,
        P: Policy + 'static,
    {
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_+".contains(c)) {
            return Err(format!(
                "the policy name {} should be letters, digits and hyphens",
                quoted(name)
            ));
        }
        if self.policies.kinds.iter().any(|kind| folded(&kind.about.name) == folded(name)) {
            return Err(format!("the policy name {} is taken", quoted(name)));
        }
        let make = Arc::new(make);
        self.policies.add_foreign(
            about(name, Standing::Yours, "", "Registered by this program"),
            move |settings: S| {
                let make = make.clone();
                PolicyKind::Registered(Arc::new(move || Box::new(make(&settings))))
            },
        );
        Ok(())
    }
}
