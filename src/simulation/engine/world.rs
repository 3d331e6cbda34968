//! What a run is given.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reschedule;
use crate::base::checked::Count;
use crate::base::distribution::lognormal_factor;
use crate::base::rng::Seed;
use crate::base::units::TaskId;
use crate::inputs::trace::Availability;
use crate::inputs::workload::Workload;
use crate::learning::predictors::Sampling;
use crate::simulation::model::{Checkpoints, RunTimes};
use crate::simulation::policies::Copies;

/// The truth of one replication, the same for every policy and predictor.
pub(crate) struct World {
    pub(crate) availability: Availability,
    pub(crate) run_times: RunTimes,
    pub(crate) workload: Arc<Workload>,
    /// Sigma of the log-normal factor on each task's estimates.
    pub(crate) estimate_error: f64,
    pub(crate) seed: Seed,
}

impl World {
    pub(super) fn true_demand(&self, task: TaskId) -> f64 {
        self.run_times.demand(self.workload.tasks[task.index()].work)
    }

    pub(super) fn estimated_demand(&self, task: TaskId) -> f64 {
        let told = self
            .workload
            .estimates
            .get(task.index())
            .map_or_else(|| self.true_demand(task), |estimate| estimate.as_f64());
        if self.estimate_error == 0.0 {
            return told;
        }
        told * lognormal_factor(
            self.estimate_error,
            &mut self.seed.of("estimate").at(task.index()).stream(),
        )
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub(crate) reschedule: Reschedule,
    pub(crate) sampling: Sampling,
    pub(crate) recovery: Recovery,
    /// Whether to keep a record of every attempt.
    pub(crate) keeps_schedule: bool,
}

/// What happens to a task whose machine goes down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recovery {
    pub(crate) on_failure: OnFailure,
    /// A task is abandoned once this many of its attempts have failed.
    pub(crate) max_attempts: Option<Count>,
    pub(crate) checkpoint: Option<Checkpoints>,
    /// Copies of running tasks on idle machines.
    pub(crate) copies: Option<Copies>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum OnFailure {
    /// The task is pending again, from its last checkpoint if it has one.
    #[default]
    Restart,
    /// The task stays on its machine and goes on when that returns.
    Suspend,
    /// The task is given up.
    Abandon,
}

impl Recovery {
    /// The number of failures at which a task is abandoned.
    pub(super) fn failure_limit(&self) -> Option<usize> {
        if self.on_failure == OnFailure::Abandon {
            Some(1)
        } else {
            self.max_attempts.map(|count| count.0)
        }
    }

    /// Whether a task can only complete within one up interval.
    pub(super) fn needs_unbroken_run(&self) -> bool {
        self.on_failure != OnFailure::Suspend && self.checkpoint.is_none()
    }
}
