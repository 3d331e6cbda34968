//! `idlegrid predict`.

use super::common::Common;
use super::progress::Bar;
use super::{show, warn};
use crate::error::Result;
use crate::experiment::StudyFolder;
use crate::scenario::Catalog;
use crate::study::PredictionStudy;
use crate::{figure, report};

pub(super) fn predict(arguments: &Common, catalog: &Catalog) -> Result<()> {
    let scenario = arguments.load(catalog)?;
    let folder = arguments.folder(&scenario);
    if scenario.setups.iter().any(|setup| setup.replications() > 1) {
        warn(&["predict scores the first replication only".to_owned()]);
    }
    let study = |setup| {
        PredictionStudy::run(setup, catalog, &Bar::new()).map_err(|fault| scenario.error(&fault))
    };
    let studies: Vec<PredictionStudy> = scenario.setups.iter().map(study).collect::<Result<_>>()?;
    let results = StudyFolder::begin(&folder, "predict", &scenario)?;
    report::write_prediction(&studies, &scenario.swept_keys, results.staging())?;
    for (point, study) in studies.iter().enumerate() {
        let suffix = if studies.len() > 1 { format!("-{}", point + 1) } else { String::new() };
        for (name, mut table) in report::prediction_tables(study) {
            table.title += &scenario.point_suffix(point);
            report::write_table(&table, &format!("{name}{suffix}"), results.staging())?;
            show(table);
        }
        if !arguments.no_figures {
            let mut figures = figure::of_prediction(study, &scenario.page(point));
            figures.iter_mut().for_each(|figure| figure.name += &suffix);
            figure::write_all(&figures, results.staging())?;
        }
    }
    super::say_where(&folder, results.commit("accuracy.csv")?);
    Ok(())
}
