//! Scenarios: TOML, its validation, and names to constructors.

mod catalog;
mod document;
mod entry;
mod files;
mod grid;
mod registry;
mod settings;
mod setup;
mod sweep;
mod tasks;

pub(crate) use catalog::{Catalog, PolicyKind};
pub(crate) use document::{Document, Fault};
pub(crate) use files::InputFile;
pub(crate) use setup::Setup;

use self::files::Files;
use self::settings::Settings;
use crate::error::{Error, Result};

/// A scenario that has been checked, with its files read.
pub(crate) struct Scenario {
    pub(crate) name: String,
    pub(crate) document: Document,
    pub(crate) swept_keys: Vec<String>,
    /// One for each combination of swept values.
    pub(crate) setups: Vec<Setup>,
    pub(crate) warnings: Vec<String>,
}

impl Scenario {
    pub(crate) fn load(document: Document, catalog: &Catalog) -> Result<Self> {
        let mut base = document.table()?;
        let axes = match base.remove("sweep") {
            Some(toml::Value::Table(sweep)) => sweep::axes(&sweep),
            Some(_) => {
                Err(Fault::at("sweep", "expected a table of keys, each with a list of values"))
            }
            None => Ok(Vec::new()),
        };
        let axes = axes.map_err(|fault| document.error(&fault))?;
        let mut files = Files::beside(&document.path);
        let mut setups = Vec::new();
        for point in sweep::points(&axes) {
            let mut table = base.clone();
            point.apply(&mut table).map_err(|fault| document.error(&fault))?;
            let setup = document::typed::<Settings>(table.clone())
                .and_then(|settings| Setup::new(settings, point.texts(), catalog, &mut files));
            setups.push(setup.map_err(|fault| document.error(&point.blame(&table, fault)))?);
        }
        let stem = document.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = setups[0].settings.experiment.name.clone().unwrap_or(stem);
        Ok(Self {
            name,
            swept_keys: axes.into_iter().map(|axis| axis.key).collect(),
            setups,
            warnings: files.warnings,
            document,
        })
    }

    pub(crate) fn error(&self, fault: &Fault) -> Error {
        self.document.error(fault)
    }
}

/// Refuses a second of some keys of `table` that exclude each other.
fn at_most_one(table: &str, keys: &[(&str, bool)]) -> Result<(), Fault> {
    let mut given = keys.iter().filter(|key| key.1).map(|key| key.0);
    match (given.next(), given.next()) {
        (Some(first), Some(second)) => Err(Fault::at(
            &format!("{table}.{second}"),
            format!("this cannot be used together with `{first}`"),
        )),
        _ => Ok(()),
    }
}

pub(crate) fn at_most(key: &str, count: usize, limit: usize, items: &str) -> Result<(), Fault> {
    if count <= limit {
        Ok(())
    } else {
        Err(Fault::at(key, format!("{count} {items} are over the limit of {limit}")))
    }
}
