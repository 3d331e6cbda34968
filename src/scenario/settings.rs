//! The keys of a scenario. Their comments become the descriptions in its JSON Schema.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::figures::{FigureSpec, Style};
use crate::checked::{Count, Folds, Lookahead, NonNegative, Period, Positive, Small, Window};
use crate::distribution::Distribution;
use crate::engine::{Recovery, Reschedule};
use crate::trace::{AtEnd, Model};
use crate::units::Time;
use crate::workload::{Arrivals, EtcModel};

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
    /// The look of all figures.
    #[serde(skip_serializing)]
    pub(crate) figures: Style,
    /// Figures to draw besides the usual ones.
    #[serde(skip_serializing)]
    pub(crate) figure: Vec<FigureSpec>,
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
    /// What the others are compared with: a policy's label, or a table of `policy` and `predictor`. By default the first of each.
    pub(crate) baseline: Option<Baseline>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a policy's label, or a table of `policy` and `predictor`"
)]
pub(crate) enum Baseline {
    Policy(String),
    Pair { policy: Option<String>, predictor: Option<String> },
}

impl Default for ExperimentSettings {
    fn default() -> Self {
        Self { name: None, seed: 1, replications: Count(1), baseline: None }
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
    /// The length of the model, or of the part of the file to use. By default, a model is as long as the run needs, up to 10 years.
    pub(crate) length: Option<Period>,
    /// The time in the file that becomes trace time 0.
    pub(crate) from: Option<Time>,
    /// Leaves out the file's machines that are never up in the part that is used.
    pub(crate) only_seen: bool,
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
    /// A matrix with each task's run time on each machine: a file, or a method of generating one.
    pub(crate) etc: Option<EtcSource>,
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
    /// The time by the clock that one decision of your own policy may take.
    pub(crate) timeout: Period,
}

impl Default for SchedulerSettings {
    fn default() -> Self {
        let policies =
            ["min-min", "max-min", "sufferage", "minql", "minql-plain", "dmect", "dmect2"]
                .map(Entry::named)
                .into();
        Self { policies, reschedule: Reschedule::default(), timeout: Period(Time::MINUTE) }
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
    /// For `predict`: the window sizes of its table.
    pub(crate) windows: Vec<Window>,
    /// For `predict`: how many samples ahead states are scored.
    pub(crate) lookahead: Lookahead,
    /// For `predict`: the times over which survival is scored.
    pub(crate) horizons: Vec<Period>,
}

impl Default for PredictionSettings {
    fn default() -> Self {
        Self {
            predictors: vec![Entry::named("none")],
            step: Period(Time::HOUR),
            history: Period(Time::WEEK.times(2)),
            windows: (3..=9).map(Window).collect(),
            lookahead: Lookahead(24),
            horizons: [1, 6, 24].map(|hours| Period(Time::HOUR.times(hours))).into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SelectorSettings {
    /// A selector.json from `idlegrid select`. Without it, selectors train on the spot.
    pub(crate) model: Option<PathBuf>,
    /// The policies to choose among; a tie goes to the first. By default the model's, else the paper's seven.
    pub(crate) candidates: Option<Vec<Entry>>,
    /// The number of generated cases to train on.
    pub(crate) cases: Small,
    /// What generated cases draw their tasks from, in place of the built-in variety.
    pub(crate) train_on: TrainOn,
    /// For `select`: the classifiers to compare. By default all.
    pub(crate) classifiers: Option<Vec<Entry>>,
    /// For `select`: the labels of those to store. By default ep-nnge, else the first.
    pub(crate) keep: Vec<String>,
    /// For `select`: the folds of cross-validation.
    pub(crate) folds: Folds,
}

impl Default for SelectorSettings {
    fn default() -> Self {
        Self {
            model: None,
            candidates: None,
            cases: Small(300),
            train_on: TrainOn::Variety,
            classifiers: None,
            keep: Vec::new(),
            folds: Folds(10),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TrainOn {
    Variety,
    /// For `select`: the scenario's own workload and machines.
    Workload,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum EtcSource {
    File(PathBuf),
    Generated(EtcModel),
}

impl<'de> Deserialize<'de> for EtcSource {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(file) => Ok(Self::File(file.into())),
            toml::Value::Table(table) if table.len() == 1 => super::document::typed(table)
                .map(Self::Generated)
                .map_err(|fault| serde::de::Error::custom(fault.cause)),
            _ => Err(serde::de::Error::custom(
                "expected a file's name, or a table with one key: `range` or `cvb`",
            )),
        }
    }
}
