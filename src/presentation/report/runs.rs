//! The tables of one sweep point of `idlegrid run`.

use super::Scale;
use super::table::{Cell, Table, fixed};
use crate::base::stats::Estimate;
use crate::experiments::measure::Measure;
use crate::experiments::runs::{ALPHA, Comparison, Results, Series};
use crate::simulation::engine::Status;

const OUTCOMES: [Measure; 4] =
    [Measure::Makespan, Measure::Failures, Measure::LostWork, Measure::BoundRatio];
const FLOW: [Measure; 5] = [
    Measure::FlowMean,
    Measure::FlowMedian,
    Measure::FlowP95,
    Measure::Slowdown,
    Measure::Utilisation,
];

/// Each table with the stem of its files.
pub(crate) fn run_tables(results: &Results, series: &[Series]) -> Vec<(&'static str, Table)> {
    let (manifest, point) = (&results.manifest, series[0].point);
    let plan = &manifest.points[point];
    let swept = if plan.swept.is_empty() {
        String::new()
    } else {
        format!(" ({})", manifest.point_name(point))
    };
    let title = format!(
        "{}{swept}: {} tasks on {} machines, {}",
        manifest.name, plan.tasks, plan.machines, plan.trace
    );
    let mut tables = vec![
        ("summary", means(title, results, series, &OUTCOMES)),
        ("flow", means(format!("Flow time and utilisation{swept}"), results, series, &FLOW)),
    ];
    if series.len() > 1 {
        let title = format!("Makespan against {}{swept}", name_of(&series[plan.baseline], series));
        tables.push((
            "comparisons",
            against_baseline(
                title,
                series,
                plan.baseline,
                &results.compare(series, Measure::Makespan),
            ),
        ));
    }
    if has_predictors(series) {
        tables.push((
            "predictors",
            by_predictor(
                format!(
                    "Each policy against itself with the predictor {}{swept}",
                    series[0].cell.predictor
                ),
                series,
            ),
        ));
    }
    tables
}

pub(super) fn has_predictors(all: &[Series]) -> bool {
    all.iter().any(|series| series.cell.predictor != all[0].cell.predictor)
}

pub(super) fn name_of(series: &Series, all: &[Series]) -> String {
    if has_predictors(all) {
        format!("{} ({})", series.cell.policy, series.cell.predictor)
    } else {
        series.cell.policy.clone()
    }
}

pub(super) fn ratio_text(ratio: Option<Estimate>) -> String {
    match ratio {
        Some(Estimate { value, interval: Some((low, high)) }) => {
            format!("{value:.3} [{low:.3}, {high:.3}]")
        }
        other => fixed(other.map(|ratio| ratio.value), 3),
    }
}

pub(super) fn p_text(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

fn labelled(series: &Series, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Vec<Cell> {
    [&series.cell.policy, &series.cell.predictor]
        .map(|label| label.clone().into())
        .into_iter()
        .chain(cells.into_iter().map(Into::into))
        .collect()
}

fn means(title: String, results: &Results, all: &[Series], measures: &[Measure]) -> Table {
    let scales: Vec<Scale> = measures.iter().map(|&measure| Scale::of(measure, all)).collect();
    let mut table = Table::new(
        title,
        2,
        ["Policy", "Predictor", "Complete"]
            .into_iter()
            .chain(scales.iter().map(|scale| scale.title.as_str())),
    );
    table.rows = all
        .iter()
        .map(|series| {
            labelled(series, [format!("{}/{}", series.count(Status::Complete), series.runs.len())])
        })
        .collect();
    let fewest_unfinished = all.iter().map(Series::unfinished).min();
    for (&measure, scale) in measures.iter().zip(&scales) {
        let comparison = Measure::compared()
            .any(|compared| compared == measure)
            .then(|| results.compare(all, measure));
        // A mean over fewer runs may be low just because the hard ones are missing.
        let contenders: Vec<Option<f64>> = all
            .iter()
            .map(|series| {
                series
                    .mean(measure)
                    .filter(|_| Some(series.unfinished()) == fewest_unfinished)
                    .map(|mean| mean.value)
            })
            .collect();
        let least = contenders.iter().flatten().copied().reduce(f64::min).filter(|_| {
            measure != Measure::Utilisation && contenders.windows(2).any(|pair| pair[0] != pair[1])
        });
        for (index, row) in table.rows.iter_mut().enumerate() {
            row.push(Cell {
                text: scale.estimate(all[index].mean(measure)),
                is_best: least.is_some() && contenders[index] == least,
                is_significant: comparison
                    .as_ref()
                    .is_some_and(|comparison| comparison.verdicts[index].is_significant()),
            });
        }
    }
    table.notes.push(
        if all[0].runs.len() > 1 {
            "Means over the complete runs, with 95% intervals."
        } else {
            "One replication, so no intervals."
        }
        .to_owned(),
    );
    if table.rows.iter().flatten().any(|cell| cell.is_significant) {
        let baseline = name_of(results.baseline(all[0].point), all);
        table.notes.push(format!(
            "* differs from {baseline}: Wilcoxon's test with Holm's correction, p < {ALPHA}."
        ));
    }
    table
}

fn against_baseline(
    title: String,
    all: &[Series],
    baseline: usize,
    comparison: &Comparison,
) -> Table {
    let mut table = Table::new(
        title,
        2,
        [
            "Policy",
            "Predictor",
            "Ratio [95%]",
            "W/T/L",
            "p (Holm)",
            "Effect",
            "Rank",
            "Over best (%)",
        ],
    );
    let ranks = &comparison.friedman.mean_ranks;
    for ((series, verdict), &rank) in all.iter().zip(&comparison.verdicts).zip(ranks) {
        let [ratio, tally] = if std::ptr::eq(series, &all[baseline]) {
            ["baseline", "-"].map(str::to_owned)
        } else {
            [
                ratio_text(verdict.ratio),
                format!("{}/{}/{}", verdict.wins, verdict.ties, verdict.losses),
            ]
        };
        let [p, effect] = verdict.test.map_or(["-", "-"].map(str::to_owned), |(test, p)| {
            [p_text(p), format!("{:+.2}", test.effect)]
        });
        let ratio = Cell { is_significant: verdict.is_significant(), ..ratio.into() };
        let rank =
            Cell { is_best: ranks.iter().all(|&other| rank <= other), ..fixed(rank, 2).into() };
        table.push(labelled(
            series,
            [
                ratio,
                tally.into(),
                p.into(),
                effect.into(),
                rank,
                fixed(verdict.degradation, 1).into(),
            ],
        ));
    }
    table.notes = vec![
        format!("Ratios are geometric means over the pairs of complete runs; * marks p < {ALPHA}."),
        format!(
            "In wins, ties, losses, tests and ranks, an incomplete run comes last. Friedman's p: \
             {}.",
            comparison.friedman_test().map_or("-".to_owned(), |(_, p)| p_text(p))
        ),
    ];
    table
}

fn by_predictor(title: String, all: &[Series]) -> Table {
    let measures = [Measure::Makespan, Measure::Failures, Measure::LostWork];
    let mut table = Table::new(
        title,
        2,
        ["Policy", "Predictor"].into_iter().chain(measures.map(|measure| measure.title())),
    );
    for own in all.chunk_by(|a, b| a.cell.policy == b.cell.policy) {
        own[1..].iter().for_each(|series| {
            table.push(labelled(
                series,
                measures.map(|measure| ratio_text(series.ratio_to(&own[0], measure))),
            ))
        });
    }
    table.notes.push(
        "Paired ratios with 95% intervals: a geometric mean for makespan, and of sums for the \
         others."
            .to_owned(),
    );
    table
}
