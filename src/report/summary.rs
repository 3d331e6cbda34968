//! Means with intervals: `summary.csv`, and the table in the terminal.

use std::path::Path;

use super::table::Table;
use crate::error::Result;
use crate::experiment::{Measure, Results, Series, Status};
use crate::output::{self, number};
use crate::stats::Estimate;
use crate::units::Time;

/// The unit and precision that suit some values of a measure.
#[derive(Clone)]
pub(crate) struct Scale {
    /// The measure's title, with the unit.
    pub(crate) title: String,
    pub(crate) divisor: f64,
    decimals: usize,
}

impl Scale {
    pub(crate) fn new(title: &str, is_time: bool, largest: f64) -> Self {
        let (unit, symbol) = Time::from_secs(1).scaled(largest).suitable_unit();
        let (title, divisor) = if is_time {
            (format!("{title} ({symbol})"), unit.as_secs())
        } else {
            (title.to_owned(), 1.0)
        };
        let decimals =
            [1000.0, 100.0, 1.0].iter().take_while(|&&limit| largest / divisor < limit).count();
        Self { title, divisor, decimals }
    }

    pub(crate) fn of<'a>(measure: Measure, series: impl IntoIterator<Item = &'a Series>) -> Self {
        let largest = series
            .into_iter()
            .filter_map(|series| series.mean(measure))
            .fold(0.0, |largest, mean| mean.value.max(largest));
        Self::new(measure.names().1, measure.is_time(), largest)
    }

    pub(crate) fn text(&self, value: f64) -> String {
        format!("{:.*}", self.decimals, value / self.divisor)
    }

    pub(crate) fn estimate(&self, estimate: Option<Estimate>) -> String {
        match estimate {
            Some(Estimate { value, interval: Some((_, high)) }) => {
                format!("{} ± {}", self.text(value), self.text(high - value))
            }
            Some(Estimate { value, .. }) => self.text(value),
            None => "-".to_owned(),
        }
    }
}

pub(crate) fn overview(results: &Results, series: &[Series]) -> Table {
    let (manifest, point) = (&results.manifest, series[0].point);
    let plan = &manifest.points[point];
    let columns = [Measure::Makespan, Measure::Failures, Measure::LostWork]
        .map(|measure| (measure, Scale::of(measure, series)));
    let row = |series: &Series| {
        let mut row = vec![
            series.cell.policy.clone(),
            series.cell.predictor.clone(),
            format!("{}/{}", series.count(Status::Complete), series.runs.len()),
        ];
        row.extend(columns.iter().map(|(measure, scale)| scale.estimate(series.mean(*measure))));
        row.push(
            series
                .mean(Measure::BoundRatio)
                .map_or("-".to_owned(), |ratio| format!("{:.2}", ratio.value)),
        );
        row
    };
    let swept = if plan.swept.is_empty() {
        String::new()
    } else {
        format!(" ({})", manifest.point_name(point))
    };
    let titles = columns.iter().map(|(_, scale)| scale.title.as_str());
    Table {
        title: format!(
            "{}{swept}: {} tasks on {} machines, {}",
            manifest.name, plan.tasks, plan.machines, plan.trace
        ),
        header: ["Policy", "Predictor", "Complete"]
            .into_iter()
            .chain(titles)
            .chain(["× bound"])
            .map(str::to_owned)
            .collect(),
        names: 2,
        rows: series.iter().map(row).map(|row| row.into_iter().map(Into::into).collect()).collect(),
        notes: vec![
            if plan.replications > 1 {
                "Means over the complete runs, with 95% intervals."
            } else {
                "One replication, so no intervals."
            }
            .to_owned(),
        ],
    }
}

pub(crate) fn write_summary(results: &Results, folder: &Path) -> Result<()> {
    let mut header: Vec<String> = ["policy", "predictor"].map(str::to_owned).into();
    header.extend(results.manifest.swept_keys.iter().cloned());
    header.extend(["runs"].into_iter().chain(Status::ALL.map(Status::name)).map(str::to_owned));
    header.extend(Measure::ALL.iter().flat_map(|measure| {
        ["mean", "low", "high"].map(|part| format!("{}_{part}", measure.names().0))
    }));
    let row = |series: &Series| {
        let mut row = vec![series.cell.policy.clone(), series.cell.predictor.clone()];
        row.extend(results.manifest.points[series.point].swept.iter().cloned());
        row.extend(
            [series.runs.len()]
                .into_iter()
                .chain(Status::ALL.map(|status| series.count(status)))
                .map(|count| count.to_string()),
        );
        row.extend(
            Measure::ALL.into_iter().flat_map(|measure| estimate_fields(series.mean(measure))),
        );
        row
    };
    output::write_csv(&folder.join("summary.csv"), header, results.series.iter().map(row))
}

/// The value and the two ends of its interval.
pub(crate) fn estimate_fields(estimate: Option<Estimate>) -> [String; 3] {
    let interval = estimate.and_then(|estimate| estimate.interval);
    [
        estimate.map(|estimate| estimate.value),
        interval.map(|ends| ends.0),
        interval.map(|ends| ends.1),
    ]
    .map(number)
}
