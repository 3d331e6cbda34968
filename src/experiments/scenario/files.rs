//! A scenario's input files, each read once however many sweep points use it.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::document::Fault;
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::inputs::text::Repairs;
use crate::simulation::policies::External;

/// The extensions of scripts, which may import their neighbours.
const SOURCES: [&str; 11] = ["py", "r", "jl", "js", "mjs", "ts", "rb", "pl", "lua", "m", "sh"];

/// A file that results depend on.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct InputFile {
    /// The scenario key that names it.
    pub(crate) key: String,
    /// As the scenario gives it.
    pub(crate) path: String,
    pub(crate) sha256: String,
    /// How many rows were merged, skipped or repaired.
    pub(crate) repairs: BTreeMap<String, u64>,
}

pub(super) struct Files {
    folder: PathBuf,
    /// By the key, the path and the options that they were read with.
    read: HashMap<String, (Arc<dyn Any + Send + Sync>, InputFile)>,
    /// Those that the present sweep point has asked for.
    pub(super) used: Vec<InputFile>,
    pub(super) warnings: Vec<String>,
}

impl Files {
    pub(super) fn beside(scenario: &Path) -> Self {
        Self {
            folder: scenario.parent().unwrap_or(Path::new("")).to_owned(),
            read: HashMap::new(),
            used: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn path_of(&self, file: &Path) -> PathBuf {
        self.folder.join(file)
    }

    pub(super) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Reads the file that `key` names.
    pub(super) fn load<T: Any + Send + Sync>(
        &mut self,
        key: &str,
        file: &Path,
        options: impl Debug,
        read: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<Arc<T>, Fault> {
        let identity = format!("{key} {file:?} {options:?}");
        if !self.read.contains_key(&identity) {
            let path = self.folder.join(file);
            let content = read(&path).map_err(|error| Fault::at(key, error))?;
            let sha256 = digest::of_path(&path)
                .map_err(|cause| Fault::at(key, Error::in_file(&path, cause)))?;
            let input = InputFile {
                key: key.to_owned(),
                path: file.display().to_string(),
                sha256,
                repairs: BTreeMap::new(),
            };
            self.read.insert(identity.clone(), (Arc::new(content), input));
        }
        let (content, input) = self.read[&identity].clone();
        self.used.push(input);
        Ok(content.downcast().expect("a key always has the same reader"))
    }

    /// Counts a program's files among the inputs, so that no result outlives an edit: those that
    /// its command names, and those of the same extension beside them, which it may import.
    pub(super) fn track(&mut self, key: &str, external: &mut External) -> Result<(), Fault> {
        external.folder.clone_from(&self.folder);
        let mut tracked = BTreeSet::from_iter(external.files.iter().cloned());
        let scripts = external.command.iter().flat_map(|word| {
            [PathBuf::from(word), PathBuf::from(format!("{}.py", word.replace('.', "/")))]
        });
        for file in scripts.filter(|file| self.folder.join(file).is_file()) {
            let beside = file.parent().unwrap_or(Path::new(""));
            let siblings = std::fs::read_dir(self.folder.join(beside).join("."))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| beside.join(entry.file_name()));
            let is_source = file.is_relative()
                && file.extension().is_some_and(|extension| {
                    SOURCES.iter().any(|known| extension.eq_ignore_ascii_case(known))
                });
            tracked.extend(siblings.filter(|other| {
                is_source
                    && other.extension() == file.extension()
                    && self.folder.join(other).is_file()
            }));
            tracked.insert(file);
        }
        tracked.iter().try_for_each(|file| self.load(key, file, (), |_| Ok(())).map(drop))
    }

    /// Notes the repairs made to the file that was loaded last.
    pub(super) fn report(&mut self, repairs: &Repairs) {
        for (what, count) in repairs.iter() {
            let input = self.used.last_mut().expect("a file was loaded");
            input.repairs.insert(what.to_owned(), count);
            let warning = format!("{}: {what}: {count}", input.path);
            self.warn(warning);
        }
    }
}
