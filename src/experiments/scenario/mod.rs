//! Scenarios: TOML, its validation, and names to constructors.

mod catalog;
mod classifiers;
mod document;
mod entry;
mod figures;
mod files;
mod grid;
mod inputs;
mod inspect;
mod key;
mod origin;
mod overlay;
mod policies;
mod predictors;
mod registry;
mod sanity;
mod schema;
mod selector;
mod settings;
mod setup;
mod source;
mod sweep;
mod tasks;
mod typed;
mod variant;

pub use catalog::Catalog;
pub(crate) use catalog::PolicyKind;
pub(crate) use document::{Document, Fault};
pub(crate) use entry::Entry;
pub(crate) use figures::{
    Direction, Drawing, FigureKind, FigureSpec, Group, ImageFormat, Order, Style,
};
pub(crate) use files::InputFile;
pub(crate) use inspect::{Content, Role};
pub(crate) use policies::{EXTERNAL, PAPER_POLICIES};
pub(crate) use registry::{Built, Kind};
pub(crate) use schema::json_schema;
pub(crate) use selector::PAPER_SELECTOR;
pub(crate) use settings::TrainOn;
pub(crate) use setup::Setup;
pub use source::Source;
pub(crate) use sweep::value_text;

use self::files::Files;

use crate::base::error::{Error, Result};

/// A scenario that has been checked, with its files read. [`Source::load`] makes one.
pub struct Scenario {
    pub(crate) catalog: Catalog,
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) swept_keys: Vec<String>,
    /// One for each combination of swept values.
    pub(crate) setups: Vec<Setup>,
    pub(crate) warnings: Vec<String>,
}

impl Scenario {
    fn load(source: Source, catalog: &Catalog) -> Result<Self> {
        let Source { document, overrides } = &source;
        let mut base = document.table()?;
        let axes = match base.remove("sweep") {
            Some(toml::Value::Table(sweep)) => sweep::axes(&sweep),
            Some(_) => {
                Err(Fault::at("sweep", "expected a table of keys, each with a list of values"))
            }
            None => Ok(Vec::new()),
        };
        let mut axes = axes.map_err(|fault| document.error(&fault))?;
        for text in overrides {
            sweep::apply_override(text, &mut base, &mut axes)
                .map_err(|cause| refused(text, &cause))?;
        }
        sweep::check_size(&axes).map_err(|fault| document.error(&fault))?;
        let mut files = Files::beside(&document.path);
        let mut setups: Vec<Setup> = Vec::new();
        for point in sweep::points(&axes) {
            let mut table = base.clone();
            point.apply(&mut table).map_err(|fault| document.error(&fault))?;
            overlay::drop_nones(&mut table);
            let setup = Setup::new(&table, point.texts(), setups.last(), catalog, &mut files);
            setups.push(setup.map_err(|fault| {
                match overrides
                    .iter()
                    .rfind(|text| sweep::came_from(&table, &fault, sweep::overridden_key(text)))
                {
                    Some(text) => refused(text, &fault.cause),
                    None => document.error(&point.blame(&table, fault)),
                }
            })?);
        }
        let mut doubted = None;
        for setup in setups.iter().filter(|setup| setup.settings.workload.is_some()) {
            // A census takes a sort, and most sweeps leave the grid alone.
            let grid =
                Some(serde_json::json!([&setup.settings.trace, &setup.settings.machines.file]));
            if std::mem::replace(&mut doubted, grid) != doubted {
                setup.doubt_on_start().into_iter().for_each(|warning| files.warn(warning));
            }
        }
        let stem = document.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = setups[0].settings.experiment.name.clone().unwrap_or(stem);
        Ok(Self {
            name,
            catalog: catalog.clone(),
            swept_keys: axes.into_iter().map(|axis| axis.key).collect(),
            setups,
            warnings: files.warnings,
            source,
        })
    }

    /// What was doubtful, repaired or left out in loading it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The files that any point reads.
    pub(crate) fn inputs(&self) -> Vec<InputFile> {
        let mut inputs: Vec<InputFile> = Vec::new();
        for input in self.setups.iter().flat_map(|setup| setup.inputs.all()) {
            if !inputs.contains(input) {
                inputs.push(input.clone());
            }
        }
        inputs
    }

    pub(crate) fn drawing(&self) -> Drawing {
        let settings = &self.setups[0].settings;
        Drawing { figures: settings.figures.clone(), figure: settings.figure.clone() }
    }

    /// Refuses a scenario that would start a program, unless the user allows that.
    pub(crate) fn check_exec(&self, is_allowed: bool) -> Result<()> {
        let mut policies = self.setups.iter().flat_map(|setup| setup.policies.iter().enumerate());
        let command = policies.find_map(|(index, policy)| match &policy.item {
            PolicyKind::External(external) if !is_allowed => Some((index, &external.command)),
            _ => None,
        });
        command.map_or(Ok(()), |(index, command)| {
            Err(self.error(&Fault::at(
                &format!("scheduler.policies.{index}"),
                format!(
                    "this would start the program {command:?}; if you trust the scenario, add \
                     --allow-exec"
                ),
            )))
        })
    }

    pub(crate) fn error(&self, fault: &Fault) -> Error {
        self.source.error(fault)
    }
}

fn refused(argument: &str, cause: &str) -> Error {
    Error::input(format!("--set {}: {cause}", crate::base::error::printable(argument)))
}

/// Swept values as `key = value, ...`.
pub(crate) fn point_name(keys: &[String], values: &[String]) -> String {
    keys.iter()
        .zip(values)
        .map(|(key, value)| format!("{key} = {value}"))
        .collect::<Vec<_>>()
        .join(", ")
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
