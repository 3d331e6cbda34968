//! The command: it parses arguments, calls the library, and prints.

mod classify;
mod cluster;
mod common;
mod generate;
mod init;
mod inspect;
mod list;

mod program;
mod progress;
mod run;
mod stored;
mod study;

use std::fmt::Display;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use serde_json::Value;

pub use self::program::Program;
use crate::base::error::{Result, printable};
use crate::experiments::scenario::{Catalog, json_schema};
use crate::library;

/// Compares scheduling policies on machines that come and go.
#[derive(Parser)]
#[command(name = "idlegrid", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: SLURM_CPUS_PER_TASK, else all]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario, print a table and draw figures
    Run(run::Run),
    /// Validate a scenario and its files, and count its runs
    Check(run::Check),
    /// Say what an input file holds, and what was repaired in reading it
    Inspect(inspect::Inspect),
    /// Draw the figures of stored results again
    Plot(stored::Plot),
    /// Do stored runs again, and compare
    Verify(stored::Verify),
    /// Do one stored run again, and write its schedule
    Replay(stored::Replay),
    /// Send a scenario to Slurm, as a job array and a merge job
    Submit(cluster::Submit),
    /// Join the shards in a result folder
    Merge(cluster::Merge),
    /// Score availability predictors on a scenario's trace
    Predict(common::Common),
    /// Compare classifiers as policy selectors, and train one
    Select(common::Common),
    /// Print a trained selector as if-then rules
    Rules {
        /// A selector.json
        model: PathBuf,
    },
    /// Cross-validate a classifier on a data set
    Classify(classify::Classify),
    /// Write a synthetic trace to a file
    Generate(generate::Generate),
    /// Write a commented scenario to start from
    Init(init::Init),
    /// Show the policies, predictors and classifiers, with their parameters
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of scenarios, for editors
    Schema,
    /// Print a script of completions for a shell
    Completions { shell: clap_complete::Shell },
}

fn dispatch(arguments: Arguments, catalog: &Catalog) -> Result<()> {
    let jobs = arguments.jobs.or_else(|| std::env::var("SLURM_CPUS_PER_TASK").ok()?.parse().ok());
    library::threads(jobs.map_or(0, |jobs| jobs.get().min(1024)))?.install(|| {
        match arguments.command {
            Command::Run(run) => run.run(catalog),
            Command::Check(check) => run::check(&check, catalog),
            Command::Inspect(inspect) => inspect.run(),
            Command::Plot(plot) => plot.run(),
            Command::Verify(verify) => verify.run(catalog),
            Command::Replay(replay) => replay.run(catalog),
            Command::Submit(submit) => submit.run(catalog),
            Command::Merge(merge) => merge.run(),
            Command::Schema => {
                show(format_args!("{:#}", json_schema(catalog)));
                Ok(())
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "idlegrid", &mut script);
                show(String::from_utf8_lossy(&script));
                Ok(())
            }
            Command::Predict(common) => study::run(library::predict, &common, catalog),
            Command::Select(common) => study::run(library::select, &common, catalog),
            Command::Rules { model } => classify::rules(&model, catalog),
            Command::Classify(classify) => classify.run(catalog),
            Command::Generate(generate) => generate.run(),
            Command::Init(init) => init.run(catalog),
            Command::List { json } => {
                list::list(catalog, json);
                Ok(())
            }
        }
    })
}

fn say_kept(aside: Option<&Path>) {
    if let Some(aside) = aside {
        tell(format_args!("What was there before differs, and was moved to {}", aside.display()));
    }
}

fn say_where(folder: &Path, aside: Option<&Path>) {
    say_kept(aside);
    show(format_args!("Results are in {}", folder.display()));
}

/// Prints to standard output. A reader that has left, such as `head`, must not cost any results.
fn show(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Prints an object as JSON, or else as indented lines.
fn show_facts(facts: &Value, as_json: bool) {
    fn lines(facts: &Value, indent: usize) {
        for (name, value) in
            facts.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
        {
            let text = match value {
                Value::Object(inner) => if inner.is_empty() { "none" } else { "" }.to_owned(),
                Value::String(text) => text.clone(),
                Value::Number(number) => number.as_f64().filter(|_| number.is_f64()).map_or_else(
                    || number.to_string(),
                    |number| ((number * 1e6).round() / 1e6).to_string(),
                ),
                other => other.to_string(),
            };
            show(printable(format!("{:indent$}{name}: {text}", "").trim_end()));
            lines(value, indent + 2);
        }
    }
    if as_json { show(format_args!("{facts:#}")) } else { lines(facts, 0) }
}

/// Prints to standard error.
fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings.into_iter().for_each(|warning| tell(format_args!("warning: {}", printable(warning))));
}
