//! `idlegrid predict` and `select`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::common::Common;
use super::present::{how_to_reproduce, present_figures};
use super::progress::Bar;
use super::{show, warn};
use crate::base::error::Result;
use crate::base::output::{point_suffix, slug};
use crate::experiments::runs::StudyFolder;
use crate::experiments::scenario::{Catalog, Fault, Style};
use crate::experiments::studies::{PredictionStudy, SelectionScores, SelectionStudy};
use crate::presentation::figure::{self, Figure};
use crate::presentation::report::{self, Report, Table};

/// All that a study's figures and report are made from.
#[derive(Deserialize, Serialize)]
pub(super) struct Findings {
    sentences: Vec<String>,
    /// Each with the stem of its files.
    tables: Vec<(String, Table)>,
    predictions: Vec<PredictionStudy>,
    selection: Option<SelectionScores>,
}

impl Findings {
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

pub(super) fn predict(arguments: &Common, catalog: &Catalog) -> Result<()> {
    let scenario = arguments.source.load(catalog)?;
    if scenario.setups.iter().any(|setup| setup.replications() > 1) {
        warn(&["predict scores the first replication only".to_owned()]);
    }
    let study = |setup| {
        PredictionStudy::run(setup, &scenario.swept_keys, catalog, &Bar::new())
            .map_err(|fault| scenario.error(&fault))
    };
    let predictions: Vec<PredictionStudy> =
        scenario.setups.iter().map(study).collect::<Result<_>>()?;
    let tables_of = |study: &PredictionStudy| {
        let suffix = point_suffix(&study.swept);
        let tables = report::prediction_tables(study).into_iter();
        tables.map(|(name, table)| (name.to_owned() + &suffix, table)).collect::<Vec<_>>()
    };
    let tables = predictions.iter().flat_map(tables_of).collect();
    let findings = Findings {
        sentences: predictions.iter().flat_map(report::prediction_findings).collect(),
        tables,
        predictions,
        selection: None,
    };
    let results = StudyFolder::begin(&arguments.folder(&scenario), "predict", &scenario, findings)?;
    report::write_prediction(
        &results.index.findings.predictions,
        &scenario.swept_keys,
        results.staging(),
    )?;
    results.index.findings.tables.iter().for_each(|(_, table)| show(table));
    publish(
        results,
        &arguments.folder(&scenario),
        (!arguments.no_figures).then_some(&scenario.drawing().figures),
    )
}

pub(super) fn select(arguments: &Common, catalog: &Catalog) -> Result<()> {
    let scenario = arguments.source.load(catalog)?;
    let [setup] = scenario.setups.as_slice() else {
        return Err(scenario.error(&Fault::at(
            "sweep",
            "select trains one selector, so it takes no sweep; use --set and --out for each value",
        )));
    };
    if setup.predictors.len() > 1 {
        warn(&[format!(
            "select trains with the first predictor only, {}",
            setup.predictors[0].label
        )]);
    }
    let study = SelectionStudy::run(setup, &Bar::new()).map_err(|fault| scenario.error(&fault))?;
    let tables = report::selection_tables(&study)
        .into_iter()
        .map(|(name, table)| (name.to_owned(), table))
        .collect();
    let findings = Findings {
        sentences: report::selection_findings(&study),
        tables,
        predictions: Vec::new(),
        selection: Some(study.scores()),
    };
    let results = StudyFolder::begin(&arguments.folder(&scenario), "select", &scenario, findings)?;
    report::write_selection(&study, results.staging())?;
    results.index.findings.tables.iter().for_each(|(_, table)| show(table));
    publish(
        results,
        &arguments.folder(&scenario),
        (!arguments.no_figures).then_some(&scenario.drawing().figures),
    )
}

/// Adds the tables and the report, and with a `style` the figures.
pub(super) fn publish(
    results: StudyFolder<Findings>,
    folder: &Path,
    style: Option<&Style>,
) -> Result<()> {
    let (index, findings) = (&results.index, &results.index.findings);
    let mut page = Report::new(&format!("{}: idlegrid {}", index.name, results.command()));
    page.element("h2", "Findings");
    page.list(&findings.sentences);
    page.warnings(&index.warnings);
    page.element("h2", "Tables");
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
    page.write(&results.staging().join(format!("{}.html", results.command())))?;
    super::say_where(folder, results.commit()?);
    Ok(())
}
