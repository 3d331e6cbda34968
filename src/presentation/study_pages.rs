//! The report of `predict` or `select`.

use maud::html;
use serde::{Deserialize, Serialize};

use super::figure::{self, Figure};
use super::pages::{how_to_reproduce, present_figures};
use super::report::{self, Report, Table};
use crate::base::error::Result;
use crate::base::output::{point_suffix, slug};
use crate::experiments::runs::StudyFolder;
use crate::experiments::scenario::Style;
use crate::experiments::studies::{PredictionStudy, SelectionScores, SelectionStudy};

/// All that a study's figures and report are made from.
#[derive(Deserialize, Serialize)]
pub(crate) struct Findings {
    sentences: Vec<String>,
    /// Each with the stem of its files.
    pub(crate) tables: Vec<(String, Table)>,
    pub(crate) predictions: Vec<PredictionStudy>,
    selection: Option<SelectionScores>,
}

impl Findings {
    pub(crate) fn of_predictions(predictions: Vec<PredictionStudy>) -> Self {
        let tables_of = |study: &PredictionStudy| {
            let suffix = point_suffix(&study.swept);
            let tables = report::prediction_tables(study).into_iter();
            tables.map(move |(name, table)| (name.to_owned() + &suffix, table))
        };
        Self {
            sentences: predictions.iter().flat_map(report::prediction_findings).collect(),
            tables: predictions.iter().flat_map(tables_of).collect(),
            predictions,
            selection: None,
        }
    }

    pub(crate) fn of_selection(study: &SelectionStudy) -> Self {
        let tables = report::selection_tables(study).into_iter();
        Self {
            sentences: report::selection_findings(study),
            tables: tables.map(|(name, table)| (name.to_owned(), table)).collect(),
            predictions: Vec::new(),
            selection: Some(study.scores()),
        }
    }

    fn figures(&self, style: &Style) -> Vec<Figure> {
        let mut figures: Vec<Figure> =
            self.selection.iter().flat_map(|scores| figure::of_selection(scores, style)).collect();
        for study in &self.predictions {
            for mut figure in figure::of_prediction(study, style) {
                figure.name += &point_suffix(&study.swept);
                figures.push(figure);
            }
        }
        figures
    }
}

/// Writes the tables and the report, and with a `style` the figures.
pub(crate) fn write_report(results: &StudyFolder<Findings>, style: Option<&Style>) -> Result<()> {
    let (index, findings) = (&results.index, &results.index.findings);
    let mut page = Report::new(&format!("{}: idlegrid {}", index.name, results.command()));
    page.add(html! { h2 { "Findings" } });
    page.list(&findings.sentences);
    page.warnings(&index.warnings);
    page.add(html! { h2 { "Tables" } });
    for (name, table) in &findings.tables {
        report::write_table(
            table,
            &name.split('_').map(slug).collect::<Vec<_>>().join("_"),
            results.staging(),
        )?;
        page.table(table);
    }
    if let Some(style) = style {
        present_figures(&findings.figures(style), style, &mut page, results.staging())?;
    }
    how_to_reproduce(&mut page, results.command(), &index.scenario, &index.inputs);
    // Named apart, as all three commands may share a folder.
    page.write(&results.staging().join(format!("{}.html", results.command())))
}
