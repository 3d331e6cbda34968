//! `idlegrid run`.

use super::common::Common;
use super::progress::Bar;
use super::{show, warn};
use crate::error::{Error, Result};
use crate::experiment::{Job, Manifest, Publication, Results, Status, Store};
use crate::scenario::Catalog;
use crate::{figure, report};

#[derive(clap::Args)]
pub(super) struct Run {
    #[command(flatten)]
    common: Common,
    /// Also write every attempt of every run
    #[arg(long)]
    schedules: bool,
}

impl Run {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let scenario = self.common.load(catalog)?;
        let folder = self.common.folder(&scenario);
        let manifest = Manifest::of(&scenario, &folder)?;
        let store = Store::open(&folder)?;
        Job {
            scenario: &scenario,
            manifest: &manifest,
            keeps_schedules: self.schedules,
            progress: &Bar::new(),
        }
        .fill(&store, manifest.runs().collect())?;
        publish(&store, manifest, !self.common.no_figures)
    }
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
    super::say_where(&store.folder, aside);
    match results.count(Status::Error) {
        0 => Ok(()),
        errors => Err(Error::Failed(format!("{errors} runs ended in an error"))),
    }
}
