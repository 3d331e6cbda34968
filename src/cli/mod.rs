//! Arguments and printing.

mod progress;
mod run;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Result, printable};
use crate::scenario::Catalog;

/// Compares scheduling policies on machines that come and go.
#[derive(Parser)]
#[command(name = "idlegrid", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario, print a table and draw figures
    Run(run::Run),
}

/// Runs the command line, and returns its exit status.
pub fn main() -> ExitCode {
    match dispatch(Arguments::parse().command, &Catalog::default()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::from(error.exit_status())
        }
    }
}

fn dispatch(command: Command, catalog: &Catalog) -> Result<()> {
    match command {
        Command::Run(run) => run.run(catalog),
    }
}

/// Prints to standard output. A reader that has left, such as `head`, must not cost any results.
fn show(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Prints to standard error.
fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings.into_iter().for_each(|warning| tell(format_args!("warning: {}", printable(warning))));
}
