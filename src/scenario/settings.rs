//! The keys of a scenario. Their comments become the descriptions in its JSON Schema.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::checked::{Count, NonNegative, Period, Positive};
use crate::distribution::Distribution;
use crate::engine::{Recovery, Reschedule};
use crate::trace::{AtEnd, Model};
use crate::units::Time;
use crate::workload::Arrivals;

/// An idlegrid scenario. Paths are relative to its file.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Scenario")]
pub(crate) struct Settings {
    pub(crate) experiment: ExperimentSettings,
    /// When machines are up. Without it, all always are.
    pub(crate) trace: Option<TraceSettings>,
    pub(crate) machines: MachineSettings,
    pub(crate) workload: Option<WorkloadSettings>,
    pub(crate) scheduler: SchedulerSettings,
    pub(crate) prediction: PredictionSettings,
    pub(crate) recovery: Recovery,
    pub(crate) selector: SelectorSettings,
    /// For each dotted key, the values to run. Every combination is run.
    #[schemars(with = "std::collections::BTreeMap<String, serde_json::Value>")]
    pub(crate) sweep: toml::Table,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ExperimentSettings {
    /// Results go to output/NAME. By default, the stem of the scenario's file.
    pub(crate) name: Option<String>,
    pub(crate) seed: u64,
    pub(crate) replications: Count,
}

impl Default for ExperimentSettings {
    fn default() -> Self {
        Self { name: None, seed: 1, replications: Count(1) }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TraceSettings {
    /// A recorded trace.
    pub(crate) file: Option<PathBuf>,
    /// A synthetic trace, drawn anew for each replication.
    pub(crate) model: Option<Model>,
    /// The model's number of machines. By default, that of the real trace.
    pub(crate) machines: Option<Count>,
    /// The model's length. By default, as long as the run needs, up to 10 years.
    pub(crate) length: Option<Period>,
    /// Each replication draws this many of the machines.
    pub(crate) sample: Option<Count>,
    /// The trace time at which the workload begins. By default 0 for a file, and two weeks for a model.
    pub(crate) start: Option<Time>,
    /// Each replication starts up to this much later.
    pub(crate) start_spread: Time,
    pub(crate) at_end: AtEnd,
}

impl TraceSettings {
    pub(crate) fn start(&self) -> Time {
        self.start.unwrap_or(if self.model.is_some() { Time::WEEK.times(2) } else { Time::ZERO })
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MachineSettings {
    /// A number or a distribution. By default 1.
    pub(crate) speed: Option<Distribution<Positive>>,
    /// Draws speeds uniformly from 1 to 1 plus this, with both ends present.
    pub(crate) heterogeneity: Option<NonNegative>,
    /// A CSV file of machine,speed.
    pub(crate) file: Option<PathBuf>,
    /// The number of machines, where no trace or file gives it. By default 16.
    pub(crate) count: Option<Count>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WorkloadSettings {
    /// The number of tasks to generate.
    pub(crate) tasks: Option<Count>,
    /// A job log, or a CSV file of task,arrival,work.
    pub(crate) file: Option<PathBuf>,
    /// A matrix with each task's run time on each machine.
    pub(crate) etc: Option<PathBuf>,
    /// The run time at speed 1: a duration or a distribution.
    pub(crate) work: Option<Distribution<Time>>,
    /// Bytes: a number or a distribution. Policies see it, but it takes no time.
    pub(crate) size: Option<Distribution<NonNegative>>,
    pub(crate) arrivals: Option<Arrivals>,
    /// Sigma of a log-normal factor on what policies are told of each task.
    pub(crate) estimate_error: Option<NonNegative>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SchedulerSettings {
    pub(crate) policies: Vec<Entry>,
    /// How often queued tasks are reconsidered: a duration, "always" or "never".
    #[schemars(with = "Time")]
    pub(crate) reschedule: Reschedule,
}

impl Default for SchedulerSettings {
    fn default() -> Self {
        let policies =
            ["min-min", "max-min", "sufferage", "minql", "minql-plain", "dmect", "dmect2"]
                .map(Entry::named)
                .into();
        Self { policies, reschedule: Reschedule::default() }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PredictionSettings {
    /// Each policy runs with each of these.
    pub(crate) predictors: Vec<Entry>,
    /// The time between samples.
    pub(crate) step: Period,
    /// How far back predictors look.
    pub(crate) history: Period,
}

impl Default for PredictionSettings {
    fn default() -> Self {
        Self {
            predictors: vec![Entry::named("none")],
            step: Period(Time::HOUR),
            history: Period(Time::WEEK.times(2)),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SelectorSettings {
    /// The policies to choose among. A tie goes to the first.
    pub(crate) candidates: Vec<Entry>,
    /// The number of generated cases to train on.
    pub(crate) cases: Count,
}

impl Default for SelectorSettings {
    fn default() -> Self {
        let candidates =
            ["max-min", "min-min", "sufferage", "minql", "minql-plain", "dmect", "dmect2"]
                .map(Entry::named)
                .into();
        Self { candidates, cases: Count(300) }
    }
}
