//! `idlegrid generate`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::rng::Seed;
use crate::base::units::Time;
use crate::inputs::trace::{MODEL_LIMIT, Model};

#[derive(clap::Args)]
pub(super) struct Generate {
    /// The synthetic model
    model: Model,
    /// The file to write: NAME.avt or NAME.csv
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many machines it has [default: as many as in the real trace]
    #[arg(long, value_name = "N")]
    machines: Option<NonZeroU32>,
    /// How long the trace is
    #[arg(long, value_name = "DURATION", default_value = "5w", value_parser = Time::parse_duration)]
    length: Time,
    /// The trace is that of a scenario's first replication under this seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Generate {
    pub(super) fn run(self) -> Result<()> {
        let machines =
            self.machines.map_or(self.model.machines(), |machines| machines.get() as usize);
        if machines > limits::MACHINES || self.length == Time::ZERO || self.length > MODEL_LIMIT {
            return Err(Error::Input(format!(
                "a model has at most {} machines, and a length above 0 of at most 10 years",
                limits::MACHINES
            )));
        }
        let is_csv = match self.out.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "csv" || extension == "avt" => extension == "csv",
            _ => return Err(Error::in_file(&self.out, "the name must end in .avt or .csv")),
        };
        self.model.check_size(machines, self.length).map_err(Error::Input)?;
        let trace = self.model.generate(
            Seed::new(self.seed).replication(0).of("trace"),
            &(0..machines as u32).collect::<Vec<_>>(),
            self.length,
        );
        let about = format!(
            "synthetic {} trace: {machines} machines, {}, seed {}",
            self.model.name(),
            self.length.readable(),
            self.seed
        );
        if is_csv {
            trace.write_csv(&self.out)?
        } else {
            trace.write_avt(&self.out, &about)?
        }
        super::show(format_args!("Wrote {}, a {about}", self.out.display()));
        Ok(())
    }
}
