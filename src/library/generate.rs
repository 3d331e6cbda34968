//! A synthetic trace as a file.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::keeping::write_keeping;
use crate::base::limits;
use crate::base::rng::Seed;
use crate::base::units::Time;
use crate::inputs::trace::{MODEL_LIMIT, ModelName};

/// The trace of a scenario's first replication.
pub(crate) struct SyntheticTrace {
    pub(crate) model: ModelName,
    /// By default as many as in the real trace.
    pub(crate) machines: Option<usize>,
    pub(crate) length: Time,
    pub(crate) seed: u64,
}

impl SyntheticTrace {
    /// Returns what was written, in words, and where a different file of that name was moved.
    pub(crate) fn write(&self, file: &Path) -> Result<(String, Option<PathBuf>)> {
        let model = self.model.model().expect("the command offers no model that needs settings");
        let machines = self.machines.or(model.machines()).unwrap_or(1);
        if machines > limits::MACHINES || self.length == Time::ZERO || self.length > MODEL_LIMIT {
            return Err(Error::input(format!(
                "a model has at most {} machines, and a length above 0 of at most 10 years",
                limits::MACHINES
            )));
        }
        let is_csv = match file.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "csv" || extension == "avt" => extension == "csv",
            _ => return Err(Error::in_file(file, "the name must end in .avt or .csv")),
        };
        model.check_size(machines, self.length).map_err(Error::input)?;
        let trace = model.generate(
            Seed::new(self.seed).replication(0).of("trace"),
            &(0..machines as u32).collect::<Vec<_>>(),
            self.length,
        );
        let about = format!(
            "synthetic {} trace: {machines} machines, {}, seed {}",
            model.name(),
            self.length.readable(),
            self.seed
        );
        let kept = write_keeping(file, |file| {
            if is_csv { trace.write_csv(file) } else { trace.write_avt(file, &about) }
        })?;
        Ok((about, kept))
    }
}
