//! Turns stored results into the files that users read, without destroying earlier ones.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use super::manifest::{FILE, Manifest, RunIndex};
use super::record::column_names;
use super::store::{Records, Store};
use crate::error::{Error, Result};
use crate::output;

pub(super) const RUNS: &str = "runs.csv";

/// The files of a result folder in the making. They replace the old ones only on `commit`.
pub(crate) struct Publication {
    folder: PathBuf,
    staging: PathBuf,
    pub(crate) manifest: Manifest,
    _lock: File,
}

impl Publication {
    /// Writes the tables of runs. All of the manifest's runs must be in the store.
    pub(crate) fn begin(store: &Store, manifest: Manifest) -> Result<Self> {
        let lock = store.lock()?;
        let staging = store.folder.join("store").join("staging");
        if staging.exists() {
            fs::remove_dir_all(&staging).map_err(Error::writing(&staging))?;
        }
        let publication = Self { folder: store.folder.clone(), staging, manifest, _lock: lock };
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
        &self.staging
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
        output::write_csv(&self.staging.join(RUNS), header, manifest.runs().map(row))?;
        let timings =
            manifest.runs().map(|run| [manifest.run_id(run), format!("{:.6}", record(run).wall_s)]);
        output::write_csv(&self.staging.join("timings.csv"), ["run", "wall_s"], timings)?;
        let choices_of = |run| {
            record(run).choices.iter().map(move |(time, chosen, times)| {
                [manifest.run_id(run), time.clone(), chosen.clone(), times.to_string()]
            })
        };
        let mut choices = manifest.runs().flat_map(choices_of).peekable();
        if choices.peek().is_some() {
            output::write_csv(
                &self.staging.join("choices.csv"),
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
                let folder = self.staging.join("schedules");
                let path = folder.join(format!("{}.csv", self.manifest.run_id(run)));
                let link = || {
                    fs::hard_link(&stored, &path).or_else(|_| fs::copy(&stored, &path).map(drop))
                };
                fs::create_dir_all(&folder).and_then(|()| link()).map_err(Error::writing(&path))?;
            }
        }
        Ok(())
    }

    /// Puts the new files in place. If they no longer hold every row of the old `runs.csv`, the old
    /// files are moved aside first, and their folder is returned.
    pub(crate) fn commit(mut self) -> Result<Option<PathBuf>> {
        self.manifest.files = files_under(&self.staging).map_err(Error::writing(&self.staging))?;
        let old_files =
            Manifest::read(&self.folder).map_or_else(|_| vec![RUNS.to_owned()], |old| old.files);
        let old_files: Vec<&str> = old_files
            .iter()
            .map(String::as_str)
            .filter(|file| is_inside(file) && self.folder.join(file).is_file())
            .collect();
        let (old_runs, new_runs) = (
            fs::read(self.folder.join(RUNS)).unwrap_or_default(),
            fs::read(self.staging.join(RUNS)).unwrap_or_default(),
        );
        let new_rows: HashSet<&[u8]> = new_runs.split(|&byte| byte == b'\n').collect();
        let is_superseded =
            old_runs.split(|&byte| byte == b'\n').any(|row| !new_rows.contains(row));
        let aside = is_superseded
            .then(|| {
                (1..)
                    .map(|number| self.folder.join("previous").join(number.to_string()))
                    .find(|path| !path.exists())
            })
            .flatten();
        let replaced: HashSet<&str> = self.manifest.files.iter().map(String::as_str).collect();
        let mut still_valid = Vec::new();
        for file in old_files.into_iter().chain(self.folder.join(FILE).exists().then_some(FILE)) {
            match &aside {
                Some(aside) => move_file(&self.folder.join(file), &aside.join(file))?,
                None if replaced.contains(file) || file == FILE => {}
                None if old_runs == new_runs => still_valid.push(file.to_owned()),
                // A figure of fewer runs must not pass for one of all.
                None => fs::remove_file(self.folder.join(file))
                    .map_err(Error::writing(&self.folder.join(file)))?,
            }
        }
        self.manifest
            .files
            .iter()
            .try_for_each(|file| move_file(&self.staging.join(file), &self.folder.join(file)))?;
        self.manifest.files.extend(still_valid);
        self.manifest.files.sort();
        output::write_json(&self.folder.join(FILE), &self.manifest)?;
        Ok(aside)
    }
}

impl Drop for Publication {
    fn drop(&mut self) {
        // Whatever is left is cleared by the next publication.
        let _ = fs::remove_dir_all(&self.staging);
    }
}

/// A manifest may come from anyone, so its list must not reach outside its folder.
fn is_inside(file: &str) -> bool {
    Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    to.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::rename(from, to))
        .map_err(Error::writing(to))
}

/// Paths relative to `folder`, with forward slashes.
fn files_under(folder: &Path) -> std::io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.file_type()?.is_dir() {
            true => files.extend(
                files_under(&entry.path())?.into_iter().map(|file| format!("{name}/{file}")),
            ),
            false => files.push(name),
        }
    }
    Ok(files)
}
