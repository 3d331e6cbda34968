//! The built-in policies and predictors.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Fault;
use super::registry::Standing::{Checked, OurReading, Usual};
use super::registry::{NoParameters, Shelf, about, parameters};
use crate::checked::NonNegative;
use crate::learn::{Classifier, Model};
use crate::policy::{Dmect, MaxMin, MinMin, MinQl, Policy, PolicyMaker, Sufferage, WorkQueue};
use crate::predict::Predictor;

#[derive(Clone)]
pub(crate) enum PolicyKind {
    Plain(PolicyMaker),
    /// A selector that has yet to be trained.
    Learning(Classifier),
    Trained(Arc<Model>),
    BestSelection,
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) policies: Shelf<PolicyKind>,
    pub(crate) predictors: Shelf<Option<Predictor>>,
    pub(crate) classifiers: Shelf<Classifier>,
}

impl Default for Catalog {
    fn default() -> Self {
        let (mut policies, classifiers) = (policies(), super::classifiers::shelf());
        policies.kinds.extend(classifiers.kinds.iter().map(|kind| {
            kind.map(|classifier| {
                PolicyKind::Learning(super::classifiers::for_selection(classifier))
            })
        }));
        Self { policies, predictors: super::predictors::shelf(), classifiers }
    }
}

parameters!(DmectParameters {
    /// A task's patience, as a multiple of its least estimate.
    alpha: NonNegative = NonNegative(1.0),
});

fn plain<P: Policy + 'static>(
    make: impl Fn() -> P + Send + Sync + 'static,
) -> Result<PolicyKind, Fault> {
    Ok(PolicyKind::Plain(Arc::new(move || Box::new(make()))))
}

fn policies() -> Shelf<PolicyKind> {
    let mut shelf = Shelf::new("policy");
    let (batch, minql, dmect) = ("Maheswaran et al. 1999", "Frîncu et al. 2009", "Frîncu 2009");
    shelf.add(
        about(
            "work-queue",
            Usual,
            "",
            "The head of the pending list goes to the first idle machine",
        ),
        |NoParameters {}| plain(WorkQueue::default),
    );
    shelf.add(
        about("min-min", Checked, batch, "First the task whose least completion time is smallest"),
        |NoParameters {}| plain(|| MinMin),
    );
    shelf.add(
        about("max-min", Checked, batch, "First the task whose least completion time is largest"),
        |NoParameters {}| plain(|| MaxMin),
    );
    shelf.add(
        about(
            "sufferage",
            Checked,
            batch,
            "First the task with the widest gap between its two best machines",
        ),
        |NoParameters {}| plain(|| Sufferage),
    );
    shelf.add(
        about(
            "minql",
            OurReading,
            minql,
            "Oldest first, to the shortest queue; ties to the fastest machine",
        ),
        |NoParameters {}| plain(|| MinQl::new(true)),
    );
    shelf.add(
        about("minql-plain", OurReading, minql, "As minql, with ties to the lowest number"),
        |NoParameters {}| plain(|| MinQl::new(false)),
    );
    shelf.add(
        about("dmect", OurReading, dmect, "Queues oldest first; a task that waits too long moves"),
        |p: DmectParameters| plain(move || Dmect::new(p.alpha.0)),
    );
    shelf.add(
        about(
            "dmect2",
            OurReading,
            dmect,
            "As dmect, reconsidering every queued task at each pass",
        ),
        |NoParameters {}| plain(|| Dmect::new(0.0)),
    );
    shelf.add(
        about(
            "best-selection",
            OurReading,
            "Zamfirache and Frîncu 2011",
            "Rehearses every candidate, and runs the best",
        ),
        |NoParameters {}| Ok(PolicyKind::BestSelection),
    );
    shelf
}
