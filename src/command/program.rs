//! The command line, with room for the user's own policies.

use std::process::ExitCode;

use clap::Parser;
use serde::de::DeserializeOwned;

use super::{Arguments, dispatch, tell};
use crate::base::error::Error;
use crate::experiments::scenario::{Catalog, NoParameters};
use crate::simulation::policies::Policy;

/// The whole `idlegrid` command, to which a program can add policies of its own.
#[derive(Default)]
#[must_use = "call `main` to run it"]
pub struct Program {
    catalog: Catalog,
    refusal: Option<String>,
}

impl Program {
    /// The command with just what is built in.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets scenarios name a policy. `make` is called for each run.
    pub fn policy<P: Policy + 'static>(
        self,
        name: &str,
        make: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        self.policy_with(name, move |NoParameters {}| make())
    }

    /// Like [`policy`](Self::policy), for one with parameters, which scenarios can set and sweep.
    /// A key that `S` lacks is an error. Keys arrive in lower case, with `_` for `-`.
    pub fn policy_with<S, P>(
        mut self,
        name: &str,
        make: impl Fn(&S) -> P + Send + Sync + 'static,
    ) -> Self
    where
        S: DeserializeOwned + Send + Sync + 'static,
        P: Policy + 'static,
    {
        self.refusal = self.catalog.register(name, make).err().or(self.refusal);
        self
    }

    /// Does what the process's arguments say, and returns the exit status.
    pub fn main(self) -> ExitCode {
        match self.refusal.map_or_else(
            || dispatch(Arguments::parse(), &self.catalog),
            |cause| Err(Error::Failed(cause)),
        ) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                tell(format_args!("error: {error}"));
                ExitCode::from(error.exit_status())
            }
        }
    }
}
