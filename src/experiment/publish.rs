//! Turns stored results into the files that users read.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{FILE, Manifest, RunIndex};
use super::record::column_names;
use super::staging::Staging;
use super::store::{Records, Store};
use crate::error::{Error, Result};
use crate::output;

pub(super) const RUNS: &str = "runs.csv";

/// The files of a result folder in the making. They replace the old ones only on `commit`.
pub(crate) struct Publication {
    staging: Staging,
    pub(crate) manifest: Manifest,
}

impl Publication {
    /// Writes the tables of runs. All of the manifest's runs must be in the store.
    pub(crate) fn begin(store: &Store, manifest: Manifest) -> Result<Self> {
        let publication = Self { staging: Staging::begin(&store.folder)?, manifest };
        let records = store.records(&publication.manifest)?;
        if publication
            .manifest
            .runs()
            .any(|run| !records.contains_key(&publication.manifest.key(run)))
        {
            return Err(Error::Failed(format!(
                "results have vanished from {}; run the command again",
                store.path().display()
            )));
        }
        publication.write_tables(&records)?;
        publication.link_schedules(store)?;
        Ok(publication)
    }

    /// Where further files are to be written.
    pub(crate) fn staging(&self) -> &Path {
        &self.staging.path
    }

    fn write_tables(&self, records: &Records) -> Result<()> {
        let manifest = &self.manifest;
        let record = |run| &records[&manifest.key(run)];
        let names = ["run", "policy", "predictor", "replication"]
            .into_iter()
            .chain(manifest.swept_keys.iter().map(String::as_str));
        let row = |run: RunIndex| {
            let (point, cell, record) =
                (&manifest.points[run.point], manifest.cell(run), record(run));
            let mut row = vec![
                manifest.run_id(run),
                cell.policy.clone(),
                cell.predictor.clone(),
                run.replication.to_string(),
            ];
            row.extend(point.swept.iter().cloned());
            row.extend(
                [record.status.name()]
                    .into_iter()
                    .chain(record.numbers.split(','))
                    .map(str::to_owned),
            );
            row.extend([point.trace.clone(), record.note_for(&cell.policy)]);
            row
        };
        let header: Vec<&str> = names
            .chain(["status"])
            .chain(column_names().map(|name| name as &str))
            .chain(["trace", "note"])
            .collect();
        output::write_csv(&self.staging().join(RUNS), header, manifest.runs().map(row))?;
        let timings =
            manifest.runs().map(|run| [manifest.run_id(run), format!("{:.6}", record(run).wall_s)]);
        output::write_csv(&self.staging().join("timings.csv"), ["run", "wall_s"], timings)?;
        let choices_of = |run| {
            record(run).choices.iter().map(move |(time, chosen, times)| {
                [manifest.run_id(run), time.clone(), chosen.clone(), times.to_string()]
            })
        };
        let mut choices = manifest.runs().flat_map(choices_of).peekable();
        if choices.peek().is_some() {
            output::write_csv(
                &self.staging().join("choices.csv"),
                ["run", "time_s", "chosen", "decisions"],
                choices,
            )?;
        }
        Ok(())
    }

    fn link_schedules(&self, store: &Store) -> Result<()> {
        for run in self.manifest.runs() {
            let stored = store.schedule(&self.manifest.key(run));
            if stored.exists() {
                let folder = self.staging().join("schedules");
                let path = folder.join(format!("{}.csv", self.manifest.run_id(run)));
                let link = || {
                    fs::hard_link(&stored, &path).or_else(|_| fs::copy(&stored, &path).map(drop))
                };
                fs::create_dir_all(&folder).and_then(|()| link()).map_err(Error::writing(&path))?;
            }
        }
        Ok(())
    }

    /// Returns where earlier results were moved, if they differ.
    pub(crate) fn commit(self) -> Result<Option<PathBuf>> {
        self.staging.commit(RUNS, FILE, |files| Manifest { files, ..self.manifest })
    }
}
