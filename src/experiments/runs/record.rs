//! The result of one run, as it is stored and as `runs.csv` shows it.

use serde::{Deserialize, Serialize};

use super::manifest::{Manifest, RunIndex};
use crate::base::units::{Time, seconds_text};
use crate::simulation::engine::{Ending, Outcome, Total, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Complete,
    Incomplete,
    Error,
}

impl Status {
    pub(crate) const ALL: [Self; 3] = [Self::Complete, Self::Incomplete, Self::Error];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Incomplete => "incomplete",
            Self::Error => "error",
        }
    }
}

struct Run<'a> {
    world: &'a World,
    outcome: &'a Outcome,
    bound: Option<Time>,
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn seconds(total: Total) -> String {
    seconds_text(total.0)
}

type Column = (&'static str, fn(&Run) -> String);

/// The numeric columns of `runs.csv`.
const COLUMNS: [Column; 24] = [
    ("tasks", |run| run.world.workload.tasks.len().to_string()),
    ("completed", |run| run.outcome.completed.to_string()),
    ("abandoned", |run| run.outcome.abandoned.to_string()),
    ("unfinished", |run| run.outcome.unfinished.to_string()),
    ("makespan_s", |run| or_empty(run.outcome.makespan)),
    ("failures", |run| run.outcome.failures.to_string()),
    ("lost_work_s", |run| seconds(run.outcome.lost_work)),
    ("lower_bound_s", |run| or_empty(run.bound)),
    ("attempts", |run| run.outcome.attempts.to_string()),
    ("busy_time_s", |run| seconds(run.outcome.times.busy)),
    ("useful_time_s", |run| seconds(run.outcome.times.useful)),
    ("lost_time_s", |run| seconds(run.outcome.times.lost)),
    ("cancelled_time_s", |run| seconds(run.outcome.times.cancelled)),
    ("overhead_time_s", |run| seconds(run.outcome.times.overhead)),
    ("running_time_s", |run| seconds(run.outcome.times.running)),
    ("flow_mean_s", |run| or_empty(run.outcome.flow.map(|flow| flow.mean))),
    ("flow_median_s", |run| or_empty(run.outcome.flow.map(|flow| flow.percentile(50)))),
    ("flow_p95_s", |run| or_empty(run.outcome.flow.map(|flow| flow.percentile(95)))),
    ("slowdown", |run| or_empty(run.outcome.flow.map(|flow| format!("{:.6}", flow.slowdown)))),
    ("utilisation", |run| {
        let times = run.outcome.times;
        or_empty(
            (times.up.0 > 0).then(|| format!("{:.6}", times.busy.0 as f64 / times.up.0 as f64)),
        )
    }),
    ("machines", |run| run.world.availability.machines().to_string()),
    ("trace_start_s", |run| run.world.availability.start.to_string()),
    ("end_s", |run| run.outcome.end.to_string()),
    ("past_trace_end", |run| {
        u8::from(run.world.availability.trace_end().is_some_and(|end| run.outcome.end > end))
            .to_string()
    }),
];

/// The header of `runs.csv`.
pub(super) fn header(manifest: &Manifest) -> Vec<&str> {
    let mut header = vec!["run", "policy", "predictor", "replication"];
    header.extend(manifest.swept_keys.iter().map(String::as_str));
    header.extend(
        ["status"]
            .into_iter()
            .chain(column_names())
            .chain(["trace", "note"])
            .map(|name| name as &str),
    );
    header
}

pub(super) fn column_names() -> impl Iterator<Item = &'static str> {
    COLUMNS.iter().map(|column| column.0)
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct RunRecord {
    pub(super) status: Status,
    /// The numeric columns, joined by commas.
    pub(super) numbers: String,
    /// Why the run is not complete.
    pub(super) note: String,
    /// A selector's choices: the time, the policy, and how many times in a row.
    pub(super) choices: Vec<(String, String, u64)>,
    /// The percentiles of flow time, joined by commas; empty if no task completed.
    pub(super) flows: String,
    pub(super) wall_s: f64,
}

impl RunRecord {
    pub(super) fn new(world: &World, outcome: &Outcome, bound: Option<Time>, wall_s: f64) -> Self {
        let (status, note) = match &outcome.ending {
            Ending::Settled if outcome.abandoned == 0 => (Status::Complete, String::new()),
            Ending::Settled => (Status::Incomplete, "tasks were abandoned".to_owned()),
            Ending::Cut(reason) => (Status::Incomplete, reason.clone()),
            Ending::Fault(cause) => {
                (Status::Error, format!("failed at {} s: {cause}", outcome.end))
            }
        };
        let run = Run { world, outcome, bound };
        let choices = outcome
            .choices
            .iter()
            .map(|choice| (choice.time.to_string(), choice.policy.to_string(), choice.decisions))
            .collect();
        Self {
            status,
            numbers: COLUMNS.map(|column| column.1(&run)).join(","),
            note,
            choices,
            flows: or_empty(
                outcome.flow.map(|flow| flow.percentiles.map(|time| time.to_string()).join(",")),
            ),
            wall_s,
        }
    }

    /// Its row of `runs.csv`.
    pub(super) fn row(&self, manifest: &Manifest, run: RunIndex) -> Vec<String> {
        let (point, cell) = (&manifest.points[run.point], manifest.cell(run));
        let mut row = vec![
            manifest.run_id(run),
            cell.policy.clone(),
            cell.predictor.clone(),
            run.replication.to_string(),
        ];
        row.extend(point.swept.iter().cloned());
        row.extend(
            [self.status.name()].into_iter().chain(self.numbers.split(',')).map(str::to_owned),
        );
        row.extend([point.trace.clone(), self.note_for(&cell.policy)]);
        row
    }

    /// The note, naming the policy if that is what failed.
    pub(super) fn note_for(&self, policy: &str) -> String {
        if self.status == Status::Error {
            format!("policy {policy} {}", self.note)
        } else {
            self.note.clone()
        }
    }
}
