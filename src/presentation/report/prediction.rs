//! The tables of `idlegrid predict`.

use std::path::Path;

use super::table::{Table, fixed};
use crate::base::error::Result;
use crate::base::output::{self, number};
use crate::experiments::studies::{CALIBRATION_BINS, PredictionStudy, StateScore};

pub(crate) fn prediction_tables(study: &PredictionStudy) -> Vec<(&'static str, Table)> {
    let point = if study.point.is_empty() { String::new() } else { format!(" ({})", study.point) };
    let about = format!("{} machines, {}{point}", study.machines, study.trace);
    let mut tables = vec![("accuracy", accuracy(study, &about))];
    if study.predictors.iter().any(|scored| !scored.by_window.is_empty()) {
        tables.extend([("windows", by_window(study, &about)), ("best", best(study, &about))]);
    }
    if !study.horizons.is_empty() {
        tables.push(("survival", survival(study, &about)));
    }
    tables
}

fn accuracy(study: &PredictionStudy, about: &str) -> Table {
    let mut table = Table::new(
        format!("Predicting the next sample: {about}"),
        1,
        ["Predictor", "ACC avg (%)", "ACC 95 (%)", "Outages caught (%)", "Cost (ns)"],
    );
    for scored in &study.predictors {
        let (states, next) = (&scored.states, scored.states.next());
        table.push([
            scored.label.clone(),
            fixed(next.percent(), 4),
            fixed(states.above_95, 2),
            fixed(next.recall(), 1),
            fixed(states.nanoseconds, 0),
        ]);
    }
    table.notes.push(
        "ACC 95 is the share of machines predicted more than 95% right. right-now is the baseline."
            .to_owned(),
    );
    table
}

fn by_window(study: &PredictionStudy, about: &str) -> Table {
    let windowed: Vec<_> =
        study.predictors.iter().filter(|scored| !scored.by_window.is_empty()).collect();
    let baseline = &study.predictors[0];
    let mut table = Table::new(
        format!("ACC avg (%) by window size: {about}"),
        1,
        ["Window"]
            .into_iter()
            .chain(windowed.iter().chain([&baseline]).map(|scored| scored.label.as_str())),
    );
    for (index, window) in study.windows.iter().enumerate() {
        let scores =
            windowed.iter().map(|scored| &scored.by_window[index]).chain([&baseline.states]);
        table.push(
            [window.to_string()]
                .into_iter()
                .chain(scores.map(|score| fixed(score.next().percent(), 4))),
        );
    }
    table
}

fn best(study: &PredictionStudy, about: &str) -> Table {
    let mut table = Table::new(
        format!("Best results: {about}"),
        1,
        ["Predictor", "Best window", "ACC avg (%)", "ACC 95 (%)"],
    );
    for scored in &study.predictors {
        let best = study
            .windows
            .iter()
            .zip(&scored.by_window)
            .min_by_key(|(_, score)| std::cmp::Reverse(score.next().correct));
        let (window, score) = best.map_or(("-".to_owned(), &scored.states), |(window, score)| {
            (window.to_string(), score)
        });
        table.push([
            scored.label.clone(),
            window,
            fixed(score.next().percent(), 4),
            fixed(score.above_95, 2),
        ]);
    }
    table
}

fn survival(study: &PredictionStudy, about: &str) -> Table {
    let header = ["Predictor".to_owned()]
        .into_iter()
        .chain(study.horizons.iter().map(|horizon| horizon.readable()));
    let mut table =
        Table::new(format!("Brier score of survival (lower is better): {about}"), 1, header);
    for scored in &study.predictors {
        table.push(
            [scored.label.clone()]
                .into_iter()
                .chain(scored.survival.iter().map(|score| fixed(score.brier(), 5))),
        );
    }
    table
}

pub(crate) fn write_prediction(
    studies: &[PredictionStudy],
    swept_keys: &[String],
    folder: &Path,
) -> Result<()> {
    const PAPER: [&str; 4] = ["correct", "predictions", "acc_avg", "acc_95"];
    let paper = |score: &StateScore| {
        vec![
            score.next().correct.to_string(),
            score.next().predictions.to_string(),
            number(score.next().percent()),
            number(score.above_95),
        ]
    };
    let write = |name: &str,
                 columns: &[&str],
                 rows_of: &dyn Fn(&PredictionStudy, usize) -> Vec<Vec<String>>| {
        let header = ["predictor"]
            .iter()
            .chain(columns)
            .copied()
            .chain(swept_keys.iter().map(String::as_str))
            .chain(["trace"]);
        let rows = studies.iter().flat_map(|study| {
            let labelled = move |index: usize| {
                rows_of(study, index).into_iter().map(move |row| {
                    [
                        vec![study.predictors[index].label.clone()],
                        row,
                        study.swept.clone(),
                        vec![study.trace.clone()],
                    ]
                    .concat()
                })
            };
            (0..study.predictors.len()).flat_map(labelled)
        });
        output::write_csv(&folder.join(name), header, rows)
    };
    write(
        "accuracy.csv",
        &[&PAPER[..], &["outage_recall", "outage_precision"]].concat(),
        &|study, index| {
            let score = &study.predictors[index].states;
            vec![
                [
                    paper(score),
                    vec![number(score.next().recall()), number(score.next().precision())],
                ]
                .concat(),
            ]
        },
    )?;
    write("cost.csv", &["ns_per_prediction"], &|study, index| {
        vec![vec![format!("{:.1}", study.predictors[index].states.nanoseconds)]]
    })?;
    write("windows.csv", &[&["window"], &PAPER[..]].concat(), &|study, index| {
        study
            .windows
            .iter()
            .zip(&study.predictors[index].by_window)
            .map(|(window, score)| [vec![window.to_string()], paper(score)].concat())
            .collect()
    })?;
    write(
        "lookahead.csv",
        &["lookahead", "correct", "predictions", "accuracy", "outage_recall", "outage_precision"],
        &|study, index| {
            let row = |(ahead, at): (u64, &crate::experiments::studies::Accuracy)| {
                [
                    [ahead, at.correct, at.predictions].map(|count| count.to_string()),
                    [at.percent(), at.recall(), at.precision()].map(number),
                ]
                .concat()
            };
            (1..).zip(&study.predictors[index].states.by_lookahead).map(row).collect()
        },
    )?;
    write(
        "survival.csv",
        &["horizon_s", "forecasts", "brier", "calibration_error"],
        &|study, index| {
            study.predictors[index]
                .survival
                .iter()
                .map(|score| {
                    vec![
                        score.horizon.to_string(),
                        score.forecasts().to_string(),
                        number(score.brier()),
                        number(score.calibration_error()),
                    ]
                })
                .collect()
        },
    )?;
    write(
        "calibration.csv",
        &["horizon_s", "bin_start", "forecasts", "mean_forecast", "share_survived"],
        &|study, index| {
            let bins = study.predictors[index].survival.iter().flat_map(|score| {
                score.bins.iter().enumerate().map(move |(bin, counts)| (score.horizon, bin, counts))
            });
            let row = |(horizon, bin, &(count, sum, survived)): (
                crate::base::units::Time,
                usize,
                &(u64, f64, u64),
            )| {
                vec![
                    horizon.to_string(),
                    number(bin as f64 / CALIBRATION_BINS as f64),
                    count.to_string(),
                    number(sum / count as f64),
                    number(survived as f64 / count as f64),
                ]
            };
            bins.map(row).collect()
        },
    )
}
