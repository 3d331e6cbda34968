//! The arguments of every command that takes a scenario.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::output;
use crate::experiments::scenario::{Catalog, Document, Scenario};

#[derive(clap::Args)]
pub(super) struct Source {
    /// A scenario in TOML [default: the embedded one]
    pub(super) scenario: Option<PathBuf>,
    /// Override a key, as in --set workload.tasks=500
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub(super) overrides: Vec<String>,
}

impl Source {
    pub(super) fn load(&self, catalog: &Catalog) -> Result<Scenario> {
        let document =
            self.scenario.as_deref().map_or_else(|| Ok(Document::embedded()), Document::read)?;
        let scenario = Scenario::load(document, &self.overrides, catalog)?;
        super::warn(&scenario.warnings);
        Ok(scenario)
    }
}

#[derive(clap::Args)]
pub(super) struct Common {
    #[command(flatten)]
    pub(super) source: Source,
    /// Where results go [default: output/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Draw no figures
    #[arg(long)]
    pub(super) no_figures: bool,
}

impl Common {
    pub(super) fn folder(&self, scenario: &Scenario) -> PathBuf {
        let name = &scenario.name;
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c))
            && !name.starts_with('.')
            && (1..200).contains(&name.len());
        self.out.clone().unwrap_or_else(|| {
            Path::new("output").join(if is_plain { name.clone() } else { output::slug(name) })
        })
    }
}
