//! `idlegrid run` and `check`.

use std::path::{Path, PathBuf};

use super::common::{Common, Source};
use super::present::{Gallery, publish};
use super::progress::Bar;
use super::{show, warn};
use crate::base::error::{Error, Result};
use crate::experiments::runs::{Job, Manifest, Shard, Store};
use crate::experiments::scenario::{Catalog, Scenario};
use crate::presentation::figure;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    pub(super) common: Common,
    /// Also write every attempt of every run
    #[arg(long)]
    pub(super) schedules: bool,
    /// Let the scenario start the programs of its external policies
    #[arg(long)]
    pub(super) allow_exec: bool,
}

#[derive(clap::Args)]
pub(super) struct Run {
    #[command(flatten)]
    options: Options,
    /// Do only part I of N, counting from 0; `merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

/// An experiment that has passed every check.
pub(super) struct Checked {
    pub(super) scenario: Scenario,
    pub(super) folder: PathBuf,
    pub(super) manifest: Manifest,
    gallery: Gallery,
}

impl Checked {
    fn new(scenario: Scenario, folder: &Path) -> Result<Self> {
        let (manifest, drawing) = (Manifest::of(&scenario, folder)?, scenario.drawing());
        let requests =
            figure::requests(&manifest, &drawing).map_err(|fault| scenario.error(&fault))?;
        Ok(Self {
            scenario,
            folder: folder.to_owned(),
            manifest,
            gallery: Gallery { requests, style: drawing.figures },
        })
    }
}

impl Options {
    pub(super) fn check(&self, catalog: &Catalog) -> Result<Checked> {
        let scenario = self.common.source.load(catalog)?;
        scenario.check_exec(self.allow_exec)?;
        let folder = self.common.folder(&scenario);
        Checked::new(scenario, &folder)
    }
}

impl Run {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let Checked { scenario, folder, manifest, gallery } = self.options.check(catalog)?;
        let (store, draws) = (Store::open(&folder)?, !self.options.common.no_figures);
        let runs = self.shard.map_or_else(
            || Ok(manifest.runs().collect()),
            |shard| shard.begin(&store, &manifest),
        )?;
        let (count, timelines) =
            (runs.len(), figure::timelines(&manifest, &gallery.requests, draws));
        let errors = Job {
            scenario: &scenario,
            manifest: &manifest,
            keeps_schedules: self.options.schedules,
            timelines: &timelines,
            progress: &Bar::new(),
        }
        .fill(&store, runs)?;
        drop(scenario);
        let Some(shard) = self.shard else {
            return publish(&store, manifest, draws.then_some(&gallery));
        };
        warn(errors.iter().take(5));
        show(format_args!(
            "Shard {shard} has its {count} runs. When all have: {}",
            super::shell_line(["idlegrid", "merge", &folder.to_string_lossy()])
        ));
        if errors.is_empty() {
            Ok(())
        } else {
            Err(Error::Failed(format!("{} runs ended in an error", errors.len())))
        }
    }
}

pub(super) fn check(source: &Source, catalog: &Catalog) -> Result<()> {
    let scenario = source.load(catalog)?;
    if scenario.setups[0].tasks().is_err() && scenario.setups[0].grid.has_trace() {
        show(
            "The scenario is sound for `predict` and `select`. It has no [workload], and so 0 \
             runs.",
        );
        return Ok(());
    }
    let Checked { scenario, manifest, .. } = Checked::new(scenario, Path::new("."))?;
    // Some faults show only in a draw.
    scenario.setups[0].world(0).map_err(|fault| scenario.error(&fault))?;
    let (first, setup) = (&manifest.points[0], &scenario.setups[0]);
    show(format_args!("The scenario is sound: {} runs.", manifest.run_count()));
    let parts = [
        ("sweep points", manifest.points.len()),
        ("policies", setup.policies.len()),
        ("predictors", setup.predictors.len()),
        ("replications", first.replications),
        ("tasks", first.tasks),
        ("machines", first.machines),
    ];
    parts.iter().for_each(|(name, count)| show(format_args!("  {name}: {count}")));
    if scenario.check_exec(false).is_err() {
        show("It starts programs, so `run` needs --allow-exec.");
    }
    Ok(())
}
