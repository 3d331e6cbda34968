//! The figures of `idlegrid select`.

use super::{Figure, dots};
use crate::chart::{AxisSpec, Heat, Key, Look, Mark, Page, Row, RowItem, Rows, Swatch};
use crate::report::estimate_fields;
use crate::stats::Estimate;
use crate::study::{SelectionStudy, Trial};

pub(crate) fn of_selection(study: &SelectionStudy, page: &Page) -> Vec<Figure> {
    let noted = |note: &str| Page { note: note.to_owned(), ..page.clone() };
    let accuracy = |trial: &Trial, classifier: usize| {
        Estimate::of_mean(&trial.validations[classifier].fold_accuracies)
    };
    let regret = |trial: &Trial, classifier: usize| {
        Some(Estimate::exact(trial.against_best_single(classifier)))
    };
    let mut weights: Vec<_> = study.all.attributes.iter().zip(&study.weights).collect();
    weights.sort_by(|a, b| b.1.total_cmp(a.1));
    let weights = weights
        .into_iter()
        .map(|(attribute, &weight)| {
            (
                attribute.name.trim_start_matches("log_").replace('_', " "),
                Some(Estimate::exact(weight)),
            )
        })
        .collect();
    vec![
        by_set(
            "classifier-accuracy",
            study,
            &noted("Generated cases. Means of the folds, 95% intervals."),
            AxisSpec::new("Accuracy (%)"),
            None,
            accuracy,
        ),
        by_set(
            "classifier-regret",
            study,
            &noted("Generated cases, held out. Lower is better."),
            AxisSpec::new("Makespan against the best single policy (%)"),
            Some(0.0),
            regret,
        ),
        dots(
            "attribute-weights",
            &noted("The varied generated cases."),
            AxisSpec::new("Mutual information (bits)").including(0.0),
            weights,
            None,
        ),
        confusion(study, &noted("The varied generated cases, held out.")),
    ]
}

fn by_set(
    name: &str,
    study: &SelectionStudy,
    page: &Page,
    axis: AxisSpec,
    reference: Option<f64>,
    value: impl Fn(&Trial, usize) -> Option<Estimate>,
) -> Figure {
    let legend = study
        .trials
        .iter()
        .enumerate()
        .map(|(slot, trial)| Key {
            label: trial.name.to_owned(),
            look: Look::nth(slot),
            swatch: Swatch::Marker,
        })
        .collect();
    let mut data =
        vec![["classifier", "set", &axis.title, "low", "high"].map(str::to_owned).to_vec()];
    let mut rows = Vec::new();
    for (classifier, label) in study.classifiers.iter().enumerate() {
        let values: Vec<_> = study.trials.iter().map(|trial| value(trial, classifier)).collect();
        data.extend(study.trials.iter().zip(&values).map(|(trial, &value)| {
            [label.clone(), trial.name.to_owned()]
                .into_iter()
                .chain(estimate_fields(value))
                .collect()
        }));
        let item = |(slot, value): (usize, Option<Estimate>)| RowItem {
            look: Look::nth(slot),
            mark: value.map_or(Mark::None, Mark::Dot),
            remark: String::new(),
        };
        rows.push(Row {
            label: label.clone(),
            items: values.into_iter().enumerate().map(item).collect(),
        });
    }
    Figure {
        name: name.to_owned(),
        picture: Rows { axis, title: String::new(), reference, rows }
            .draw(&Page { legend, ..page.clone() }),
        data,
    }
}

fn confusion(study: &SelectionStudy, page: &Page) -> Figure {
    let (classes, counts) = (
        &study.all.classes,
        study.varied().validations[study.featured].confusion(&study.varied().data),
    );
    let ends = [counts.iter().flatten().min(), counts.iter().flatten().max()]
        .map(|count| count.copied().unwrap_or(0).to_string());
    let heat = Heat {
        x_title: format!("Chosen by {}", study.classifiers[study.featured]),
        y_title: "Best policy".to_owned(),
        columns: classes.clone(),
        rows: classes.clone(),
        cells: counts
            .iter()
            .map(|row| row.iter().map(|&count| (Some(count as f64), count.to_string())).collect())
            .collect(),
        scale: ["Events".to_owned(), ends[0].clone(), ends[1].clone()],
    };
    let rows = classes.iter().zip(&counts).map(|(label, row)| {
        [label.clone()].into_iter().chain(row.iter().map(usize::to_string)).collect()
    });
    Figure {
        name: "confusion".to_owned(),
        picture: heat.draw(page),
        data: [[&["best".to_owned()], &classes[..]].concat()].into_iter().chain(rows).collect(),
    }
}
