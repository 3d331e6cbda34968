//! The commands on a result folder: `plot`, `verify` and `replay`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::present::{Gallery, present};
use super::progress::Bar;
use super::{show, study, tell, warn};
use crate::base::error::{Error, Result, printable, quoted};
use crate::base::rng::{self, Seed};
use crate::experiments::runs::{
    Audit, Manifest, Publication, Results, RunIndex, StoredScenario, StudyFolder,
};
use crate::experiments::scenario::{Catalog, Document, Drawing, Scenario};

#[derive(clap::Args)]
pub(super) struct Plot {
    /// A result folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Take [figures] and [[figure]] from this file [default: the scenario as it is now, else as it was run]
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Override a key of [figures], as in --set figures.width=acm-column
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl Plot {
    fn settings(&self, source: &StoredScenario) -> Result<(Document, Vec<String>)> {
        let file = self
            .scenario
            .clone()
            .or_else(|| source.file(&self.folder).filter(|file| file.is_file()));
        let document =
            file.map_or_else(|| Ok(source.document(&self.folder)), |file| Document::read(&file))?;
        // Those of the run would silently overrule a file that is named now.
        let earlier = if self.scenario.is_some() { &[][..] } else { &source.overrides };
        Ok((document, [earlier, &self.overrides].concat()))
    }

    pub(super) fn run(self) -> Result<()> {
        if let Some(other) =
            self.overrides.iter().find(|text| !text.trim_start().starts_with("figure"))
        {
            return Err(Error::Input(format!(
                "--set {}: plot simulates nothing, so it takes only keys of figures",
                printable(other)
            )));
        }
        let mut has_study = false;
        for command in ["predict", "select"] {
            if let Some(results) = StudyFolder::again(&self.folder, command)? {
                let (document, overrides) = self.settings(&results.index.scenario)?;
                study::publish(
                    results,
                    &self.folder,
                    Some(&Drawing::of(&document, &overrides)?.figures),
                )?;
                has_study = true;
            }
        }
        if has_study && !Manifest::is_in(&self.folder) {
            return Ok(());
        }
        let publication = Publication::again(&self.folder)?;
        let (document, overrides) = self.settings(&publication.manifest.scenario)?;
        let gallery = Gallery::of(&publication.manifest, &document, &overrides)?;
        warn(&present(
            &Results::read(&self.folder, publication.manifest.clone())?,
            Some(&gallery),
            publication.staging(),
        )?);
        super::say_where(&self.folder, publication.commit()?);
        Ok(())
    }
}

#[derive(clap::Args)]
struct Again {
    /// A result folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where the scenario's paths start from [default: where its file was]
    #[arg(long, value_name = "DIR")]
    inputs: Option<PathBuf>,
    /// Let the scenario start the programs of its external policies
    #[arg(long)]
    allow_exec: bool,
}

impl Again {
    fn audit(&self, catalog: &Catalog) -> Result<Audit> {
        let stored = Manifest::read(&self.folder)?;
        let mut document = stored.scenario.document(&self.folder);
        if let Some(inputs) = &self.inputs {
            document.path = inputs.join(document.path.file_name().unwrap_or_default());
        }
        let scenario = Scenario::load(document, &stored.scenario.overrides, catalog)?;
        scenario.check_exec(self.allow_exec)?;
        let audit = Audit::new(&self.folder, &stored, scenario)?;
        if audit.manifest.program != stored.program {
            tell(format_args!(
                "The results are from another build, of version {}",
                printable(&stored.program.version)
            ));
        }
        Ok(audit)
    }
}

fn compare(audit: &Audit, runs: Vec<RunIndex>, schedule: Option<&Path>) -> Result<()> {
    const SHOWN: usize = 10;
    let count = runs.len();
    let differences = audit.rerun(runs, schedule, &Bar::new())?;
    differences.iter().take(SHOWN).for_each(tell);
    if differences.is_empty() {
        Ok(())
    } else {
        Err(Error::Failed(format!("{} of {count} runs differ from runs.csv", differences.len())))
    }
}

#[derive(clap::Args)]
pub(super) struct Verify {
    #[command(flatten)]
    again: Again,
    /// Do only this many runs, picked at random [default: all]
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Picks the sample
    #[arg(long, default_value_t = 1, requires = "sample")]
    seed: u64,
}

impl Verify {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let audit = self.again.audit(catalog)?;
        let all: Vec<RunIndex> = audit.manifest.runs().collect();
        let picked = rng::sample(
            all.len(),
            self.sample.map_or(all.len(), NonZeroUsize::get),
            &mut Seed::new(self.seed).stream(),
        );
        compare(&audit, picked.iter().map(|&index| all[index as usize]).collect(), None)?;
        show(format_args!(
            "{} of {} runs were done again, and all match runs.csv.",
            picked.len(),
            all.len()
        ));
        Ok(())
    }
}

#[derive(clap::Args)]
pub(super) struct Replay {
    #[command(flatten)]
    again: Again,
    /// An id from the `run` column of runs.csv
    run: String,
    /// Where its schedule goes [default: DIR/schedules/RUN.csv]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Replay {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let audit = self.again.audit(catalog)?;
        let run = audit.manifest.runs().find(|&run| audit.manifest.run_id(run) == self.run);
        let run = run.ok_or_else(|| {
            Error::in_file(
                &self.again.folder,
                format!(
                    "no run has the id {}; see the `run` column of runs.csv",
                    quoted(&self.run)
                ),
            )
        })?;
        let schedule = self.out.unwrap_or_else(|| {
            self.again.folder.join("schedules").join(format!("{}.csv", self.run))
        });
        compare(&audit, vec![run], Some(&schedule))?;
        audit
            .stored(run)
            .for_each(|(column, value)| show(printable(&format!("{column}: {value}"))));
        show(format_args!("The run matches runs.csv. Its schedule is {}", schedule.display()));
        Ok(())
    }
}
