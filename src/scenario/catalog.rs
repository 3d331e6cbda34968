//! The built-in policies and predictors.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Fault;
use super::registry::Standing::{self, Checked, OurReading, Usual};
use super::registry::{About, Shelf};
use crate::checked::{Count, NonNegative, Positive};
use crate::learn::Pruning;
use crate::policy::{Dmect, MaxMin, MinMin, MinQl, Policy, PolicyMaker, Sufferage, WorkQueue};
use crate::predict::{Jaccard, PredictorMaker};

#[derive(Clone)]
pub(crate) enum PolicyKind {
    Plain(PolicyMaker),
    /// A selector that has yet to be trained.
    Learned(Pruning),
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) policies: Shelf<PolicyKind>,
    pub(crate) predictors: Shelf<Option<PredictorMaker>>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self { policies: policies(), predictors: predictors() }
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoParameters {}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct DmectParameters {
    /// A task's patience, as a multiple of its least estimate.
    alpha: NonNegative,
}

impl Default for DmectParameters {
    fn default() -> Self {
        Self { alpha: NonNegative(1.0) }
    }
}

fn about(name: &str, standing: Standing, source: &'static str, summary: &'static str) -> About {
    About { name: name.to_owned(), standing, source, summary }
}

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
            "ep-nnge",
            Checked,
            "Zamfirache and Frîncu 2011",
            "A pruned NNGE classifier picks a policy",
        ),
        |pruning| Ok(PolicyKind::Learned(pruning)),
    );
    shelf
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct JaccardParameters {
    survival_window: Count,
    sharpness: NonNegative,
    prior_weight: Positive,
}

impl Default for JaccardParameters {
    fn default() -> Self {
        Self {
            survival_window: Count(12),
            sharpness: NonNegative(10.0),
            prior_weight: Positive(5.0),
        }
    }
}

fn predictors() -> Shelf<Option<PredictorMaker>> {
    let mut shelf: Shelf<Option<PredictorMaker>> = Shelf::new("predictor");
    shelf.add(about("none", Usual, "", "No forecast"), |NoParameters {}| Ok(None));
    shelf.add(
        about(
            "jaccard",
            Checked,
            "Rahman et al. 2010",
            "What followed the most similar past windows",
        ),
        |p: JaccardParameters| {
            if p.survival_window.0 > 64 {
                return Err(Fault::at("survival_window", "a window holds at most 64 samples"));
            }
            Ok(Some(Arc::new(move || {
                Box::new(Jaccard::new(p.survival_window.0, p.sharpness.0, p.prior_weight.0))
            })))
        },
    );
    shelf
}
