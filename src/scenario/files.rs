//! A scenario's input files, each read once however many sweep points use it.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::document::Fault;
use crate::digest;
use crate::error::{Error, Result};
use crate::input::Repairs;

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
            let sha256 = digest::of_file(&path)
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
