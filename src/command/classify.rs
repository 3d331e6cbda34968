//! `idlegrid classify` and `rules`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{show, warn};
use crate::base::error::{Error, Result, printable};
use crate::base::rng::Seed;
use crate::base::stats;
use crate::experiments::scenario::{Catalog, Entry};
use crate::learning::classifiers::{self, Dataset, Roles, cross_validate};
use crate::simulation::selection::StoredSelector;

pub(super) fn rules(model: &Path) -> Result<()> {
    StoredSelector::read(model)?.rules().lines().for_each(|line| show(printable(line)));
    Ok(())
}

#[derive(clap::Args)]
pub(super) struct Classify {
    /// A data set in ARFF or CSV
    file: PathBuf,
    /// A classifier's name, or a table such as '{ name = "mlp", epochs = 100 }'
    #[arg(long, value_name = "NAME")]
    with: String,
    /// The folds of the cross-validation
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(2..))]
    folds: u32,
    /// Deals out the folds, and seeds the classifier
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    roles: Roles,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Classify {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let refused = |cause: &str| Error::Input(format!("--with: {cause}"));
        let entry = match self.with.trim() {
            table if table.starts_with('{') => table
                .parse::<toml::Value>()
                .and_then(toml::Value::try_into)
                .map_err(|cause| refused(cause.message()))?,
            name => Entry::named(name),
        };
        let classifier =
            catalog.classifiers.build(&entry).map_err(|fault| refused(&fault.cause))?;
        let (data, notes) = Dataset::read(&self.file, &self.roles)?;
        warn(&notes);
        let seed = Seed::new(self.seed);
        let fit = |rows: &Dataset, seed| classifier.item.fit(rows, seed);
        let validation =
            cross_validate(fit, &data, self.folds as usize, seed).ok_or_else(|| {
                Error::in_file(
                    &self.file,
                    "cross-validation needs at least two rows, in different groups",
                )
            })?;
        let whole = validation.exemplars.map(|_| fit(&data, seed));
        let boxes = whole.as_ref().and_then(classifiers::Model::boxes);
        let facts = json!({
            "classifier": classifier.label,
            "rows": data.rows.len(),
            "folds": validation.fold_accuracies.len(),
            "accuracy": validation.accuracy(&data),
            "deviation": stats::deviation(&validation.fold_accuracies),
            "majority": 100.0 * data.class_counts()[data.majority()] as f64 / data.rows.len() as f64,
            "exemplars": boxes.map(|boxes| boxes.exemplars.len()),
            "attributes": data.attributes.len(),
            "attributes_kept": boxes.map(classifiers::Nnge::attributes_used),
            "weights": data.attributes.iter().map(|attribute| attribute.name.clone()).zip(classifiers::weights(&data)).collect::<serde_json::Value>(),
            "confusion": data.classes.iter().cloned().zip(validation.confusion(&data)).collect::<serde_json::Value>(),
        });
        super::show_facts(&facts, self.json);
        Ok(())
    }
}
