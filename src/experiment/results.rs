//! A result folder, read back. Tables and figures are made from this alone.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::manifest::{Cell, Manifest};
use super::publish::RUNS;
use super::record::{Status, column_names};
use crate::error::{Error, Result, quoted};
use crate::stats::Estimate;

/// Something measured of each run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Measure {
    Makespan,
    Failures,
    LostWork,
    /// Machine time that was lost, cancelled or spent on checkpoints.
    WastedTime,
    /// Makespan over its lower bound.
    BoundRatio,
    FlowMean,
    FlowMedian,
    FlowP95,
    Slowdown,
    Utilisation,
}

impl Measure {
    pub(crate) const ALL: [Self; 10] = [
        Self::Makespan,
        Self::Failures,
        Self::LostWork,
        Self::WastedTime,
        Self::BoundRatio,
        Self::FlowMean,
        Self::FlowMedian,
        Self::FlowP95,
        Self::Slowdown,
        Self::Utilisation,
    ];

    /// Its name in result files, and its title.
    pub(crate) fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Makespan => ("makespan_s", "Makespan"),
            Self::Failures => ("failures", "Failures"),
            Self::LostWork => ("lost_work_s", "Lost work"),
            Self::WastedTime => ("wasted_time_s", "Wasted machine time"),
            Self::BoundRatio => ("bound_ratio", "Makespan / lower bound"),
            Self::FlowMean => ("flow_mean_s", "Mean flow time"),
            Self::FlowMedian => ("flow_median_s", "Median flow time"),
            Self::FlowP95 => ("flow_p95_s", "95th percentile of flow time"),
            Self::Slowdown => ("slowdown", "Mean slowdown"),
            Self::Utilisation => ("utilisation", "Utilisation"),
        }
    }

    pub(crate) fn is_time(self) -> bool {
        self.names().0.ends_with("_s")
    }
}

pub(crate) struct RunRow {
    pub(crate) status: Status,
    pub(crate) note: String,
    /// NaN where empty.
    numbers: Vec<f64>,
}

impl RunRow {
    pub(crate) fn number(&self, column: &str) -> Option<f64> {
        Some(self.numbers[column_names().position(|name| name == column)?])
            .filter(|number| !number.is_nan())
    }

    /// Only a complete run has measures: one that was cut short would look better than it is.
    pub(crate) fn measure(&self, measure: Measure) -> Option<f64> {
        let makespan = self.number("makespan_s")?;
        match measure {
            Measure::WastedTime => ["lost_time_s", "cancelled_time_s", "overhead_time_s"]
                .into_iter()
                .map(|column| self.number(column))
                .sum(),
            Measure::BoundRatio => self
                .number("lower_bound_s")
                .filter(|&bound| bound > 0.0)
                .map(|bound| makespan / bound),
            _ => self.number(measure.names().0),
        }
    }
}

/// The runs of one policy with one predictor at one sweep point, by replication.
pub(crate) struct Series {
    pub(crate) point: usize,
    pub(crate) cell: Cell,
    pub(crate) runs: Vec<RunRow>,
}

impl Series {
    pub(crate) fn values(&self, measure: Measure) -> Vec<f64> {
        self.runs.iter().filter_map(|run| run.measure(measure)).collect()
    }

    pub(crate) fn mean(&self, measure: Measure) -> Option<Estimate> {
        Estimate::of_mean(&self.values(measure))
    }

    pub(crate) fn count(&self, status: Status) -> usize {
        self.runs.iter().filter(|run| run.status == status).count()
    }

    /// The runs that are incomplete or ended in an error.
    pub(crate) fn unfinished(&self) -> usize {
        self.runs.len() - self.count(Status::Complete)
    }
}

pub(crate) struct Results {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) series: Vec<Series>,
}

impl Results {
    pub(crate) fn read(folder: &Path, manifest: Manifest) -> Result<Self> {
        let path = folder.join(RUNS);
        let mut rows = read_rows(&path)?;
        let mut series = Vec::new();
        for (point, plan) in manifest.points.iter().enumerate() {
            for cell in &plan.cells {
                let row = |replication| {
                    rows.remove(&cell.run_id(replication)).ok_or_else(|| {
                        Error::in_file(
                            &path,
                            format!("run {} is missing", cell.run_id(replication)),
                        )
                    })
                };
                series.push(Series {
                    point,
                    cell: cell.clone(),
                    runs: (0..plan.replications).map(row).collect::<Result<_>>()?,
                });
            }
        }
        Ok(Self { folder: folder.to_owned(), manifest, series })
    }

    /// The series of each sweep point.
    pub(crate) fn by_point(&self) -> impl Iterator<Item = &[Series]> {
        self.series.chunk_by(|a, b| a.point == b.point)
    }

    pub(crate) fn count(&self, status: Status) -> usize {
        self.series.iter().map(|series| series.count(status)).sum()
    }

    /// What a reader should know of the runs before trusting their means.
    pub(crate) fn warnings(&self) -> Vec<String> {
        const SHOWN: usize = 5;
        let runs = || self.series.iter().flat_map(|series| &series.runs);
        let total = runs().count();
        let mut notes: BTreeMap<(bool, &str), usize> = BTreeMap::new();
        runs().filter(|run| run.status != Status::Complete).for_each(|run| {
            *notes.entry((run.status != Status::Error, &run.note)).or_default() += 1
        });
        let mut warnings: Vec<String> = notes
            .iter()
            .take(SHOWN)
            .map(|((_, note), count)| format!("{count} of {total} runs did not complete: {note}"))
            .collect();
        if notes.len() > SHOWN {
            warnings.push(format!(
                "{} more runs did not complete; see the `note` column of {RUNS}",
                notes.values().skip(SHOWN).sum::<usize>()
            ));
        }
        for (at_end, what) in [
            ("wrap", "crossed the seam where the trace wraps round"),
            ("hold", "went past the end of the trace, where machines hold their last states"),
        ] {
            let concerned = self.series.iter().filter(|series| {
                self.manifest.points[series.point].settings["trace"]["at_end"] == at_end
            });
            match concerned
                .flat_map(|series| &series.runs)
                .filter(|run| run.number("past_trace_end") == Some(1.0))
                .count()
            {
                0 => {}
                count => warnings.push(format!("{count} of {total} runs {what}")),
            }
        }
        warnings
    }
}

fn read_rows(path: &Path) -> Result<HashMap<String, RunRow>> {
    let unreadable = |cause: csv::Error| Error::in_file(path, cause);
    let mut reader = csv::Reader::from_path(path).map_err(unreadable)?;
    let header = reader.headers().map_err(unreadable)?.clone();
    let position = |name: &str| {
        header
            .iter()
            .position(|found| found == name)
            .ok_or_else(|| Error::at_line(path, 1, format!("the column `{name}` is missing")))
    };
    let (run, status, note) = (position("run")?, position("status")?, position("note")?);
    let numbers: Vec<usize> = column_names().map(position).collect::<Result<_>>()?;
    let mut rows = HashMap::new();
    for record in reader.records() {
        let record = record.map_err(unreadable)?;
        let wrong = |at: usize| {
            Error::at_line(
                path,
                record.position().map_or(0, csv::Position::line),
                format!("{} cannot be {}", &header[at], quoted(&record[at])),
            )
        };
        let number = |&at: &usize| {
            if record[at].is_empty() {
                Ok(f64::NAN)
            } else {
                record[at]
                    .parse()
                    .ok()
                    .filter(|x: &f64| x.is_finite() && *x >= 0.0)
                    .ok_or_else(|| wrong(at))
            }
        };
        let status = Status::ALL
            .into_iter()
            .find(|known| known.name() == &record[status])
            .ok_or_else(|| wrong(status))?;
        rows.insert(
            record[run].to_owned(),
            RunRow {
                status,
                note: record[note].to_owned(),
                numbers: numbers.iter().map(number).collect::<Result<_>>()?,
            },
        );
    }
    Ok(rows)
}
