//! `idlegrid run`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::progress::Bar;
use super::{show, tell, warn};
use crate::error::{Error, Result};
use crate::experiment::{Job, Manifest, Publication, Results, Status, Store};
use crate::scenario::{Catalog, Document, Scenario};
use crate::{figure, output, report};

const EMBEDDED: &str = include_str!("../../scenarios/microsoft.toml");

#[derive(clap::Args)]
pub(super) struct Run {
    /// A scenario in TOML [default: the embedded one]
    scenario: Option<PathBuf>,
    /// Where results go [default: output/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Threads to use [default: all]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also write every attempt of every run
    #[arg(long)]
    schedules: bool,
    /// Draw no figures
    #[arg(long)]
    no_figures: bool,
}

impl Run {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let document = self.scenario.as_deref().map_or_else(
            || Ok(Document::embedded("microsoft (embedded)", EMBEDDED)),
            Document::read,
        )?;
        let scenario = Scenario::load(document, catalog)?;
        let folder = self.out.unwrap_or_else(|| default_folder(&scenario.name));
        let manifest = Manifest::of(&scenario, &folder)?;
        let store = Store::open(&folder)?;
        warn(&scenario.warnings);
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or(0, NonZeroUsize::get))
            .build();
        threads.map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))?.install(
            || {
                Job {
                    scenario: &scenario,
                    manifest: &manifest,
                    keeps_schedules: self.schedules,
                    progress: &Bar::new(),
                }
                .fill(&store, manifest.runs().collect())?;
                publish(&store, manifest, !self.no_figures)
            },
        )
    }
}

fn default_folder(name: &str) -> PathBuf {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c))
        && !name.starts_with('.')
        && (1..200).contains(&name.len());
    Path::new("output").join(if is_plain { name.to_owned() } else { output::slug(name) })
}

fn publish(store: &Store, manifest: Manifest, draws: bool) -> Result<()> {
    let publication = Publication::begin(store, manifest)?;
    let results = Results::read(publication.staging(), publication.manifest.clone())?;
    report::write_summary(&results, publication.staging())?;
    if draws {
        figure::write_all(&figure::of_results(&results), publication.staging())?;
    }
    let aside = publication.commit()?;
    results.by_point().for_each(|series| show(report::overview(&results, series)));
    warn(&results.warnings());
    if let Some(aside) = aside {
        tell(format_args!("The earlier results differ, and were moved to {}", aside.display()));
    }
    show(format_args!("Results are in {}", store.folder.display()));
    match results.count(Status::Error) {
        0 => Ok(()),
        errors => Err(Error::Failed(format!("{errors} runs ended in an error"))),
    }
}
