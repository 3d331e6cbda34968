//! `idlegrid submit` and `merge`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::present::{Gallery, publish};
use super::run::{Checked, Options};
use super::{shell_line, show};
use crate::base::error::{Error, Result};
use crate::experiments::runs::{Store, Survey};
use crate::experiments::scenario::Catalog;

/// Slurm's default MaxArraySize.
const USUAL_ARRAY_LIMIT: usize = 1001;

#[derive(clap::Args)]
pub(super) struct Submit {
    #[command(flatten)]
    options: Options,
    /// The number of array elements
    #[arg(long, value_name = "N")]
    shards: NonZeroUsize,
    /// Submit just these shards, as `merge` lists them
    #[arg(long, value_name = "I,J", value_delimiter = ',')]
    only: Vec<usize>,
    /// Print the script rather than running it
    #[arg(long)]
    print: bool,
    /// Options for sbatch, as in -- --time=2:00:00 --cpus-per-task=8
    #[arg(last = true, value_name = "SBATCH OPTIONS")]
    sbatch: Vec<String>,
}

/// A compute node may start in another folder, and a script is text.
fn absolute_text(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(|cause| Error::in_file(path, cause))?;
    absolute
        .into_os_string()
        .into_string()
        .map_err(|_| Error::in_file(path, "the path is not UTF-8"))
}

fn listed(shards: impl IntoIterator<Item = impl ToString>) -> String {
    shards.into_iter().map(|shard| shard.to_string()).collect::<Vec<_>>().join(",")
}

impl Submit {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let Checked { folder, manifest, .. } = self.options.check(catalog)?;
        let count = self.shards.get();
        if count > manifest.run_count() {
            return Err(Error::Input(format!(
                "--shards {count}: there are only {} runs",
                manifest.run_count()
            )));
        }
        if let Some(shard) = self.only.iter().find(|&&shard| shard >= count) {
            return Err(Error::Input(format!(
                "--only {shard}: shards count from 0, and there are {count}"
            )));
        }
        if count > USUAL_ARRAY_LIMIT {
            super::warn(&[format!(
                "Slurm refuses arrays of more than {USUAL_ARRAY_LIMIT} elements unless its \
                 MaxArraySize is raised"
            )]);
        }
        let script = self.script(&absolute_text(&folder)?)?;
        if self.print {
            show(script.trim_end());
            return Ok(());
        }
        let run = || {
            let mut shell = Command::new("sh").stdin(Stdio::piped()).spawn()?;
            shell.stdin.take().expect("it is piped").write_all(script.as_bytes())?;
            shell.wait()
        };
        match run() {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err(Error::Failed("sbatch failed; --print shows the script".to_owned())),
            Err(cause) => Err(Error::Failed(format!("cannot start sh: {cause}"))),
        }
    }

    fn script(&self, folder: &str) -> Result<String> {
        let (common, count) = (&self.options.common, self.shards.get());
        let program = absolute_text(
            &std::env::current_exe().map_err(|cause| Error::Failed(cause.to_string()))?,
        )?;
        let scenario = common.source.scenario.as_deref().map(absolute_text).transpose()?;
        let no_figures = common.no_figures.then_some("--no-figures");
        let mut run = vec![program.as_str(), "run"];
        run.extend(scenario.as_deref().into_iter().chain(["--out", folder]).chain(no_figures));
        run.extend(common.source.overrides.iter().flat_map(|text| ["--set", text]));
        run.extend(
            [
                self.options.schedules.then_some("--schedules"),
                self.options.allow_exec.then_some("--allow-exec"),
            ]
            .into_iter()
            .flatten(),
        );
        // N is written out, since SLURM_ARRAY_TASK_COUNT changes when some shards are resubmitted.
        let run = format!("exec {} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"", shell_line(run));
        let merge = format!(
            "exec {}",
            shell_line([program.as_str(), "merge", folder].into_iter().chain(no_figures))
        );
        let array =
            if self.only.is_empty() { format!("0-{}", count - 1) } else { listed(&self.only) };
        // Slurm reads % as a pattern, and a backslash as the end of all patterns.
        let logs = format!("{folder}/logs");
        let output = |pattern: &str| {
            if logs.contains('\\') {
                pattern.to_owned()
            } else {
                format!("{}/{pattern}", logs.replace('%', "%%"))
            }
        };
        let sbatch = |name: &str, log: &str| {
            let own = ["sbatch", "--parsable", "--job-name", name, "--output", &output(log)]
                .map(str::to_owned);
            shell_line(own.iter().chain(&self.sbatch).map(String::as_str))
        };
        Ok(format!(
            "#!/bin/sh\nset -e\n{}\narray=$({} --array={array} \\\n  --wrap {} </dev/null)\n\
             # afterany, since afterok would wait for ever after a failure\n\
             merge=$({} --dependency=\"afterany:${{array%%;*}}\" \\\n  --wrap {} </dev/null)\n\
             echo \"Submitted the array as job $array and the merge as job $merge\"\n",
            shell_line(["mkdir", "-p", &logs]),
            sbatch("idlegrid", "shard-%A_%a.log"),
            shell_line([run.as_str()]),
            sbatch("idlegrid-merge", "merge-%j.log"),
            shell_line([merge.as_str()]),
        ))
    }
}

#[derive(clap::Args)]
pub(super) struct Merge {
    /// The folder that the shards were run into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Further such folders, whose runs are copied into DIR
    more: Vec<PathBuf>,
    /// Draw no figures
    #[arg(long)]
    no_figures: bool,
}

impl Merge {
    pub(super) fn run(self) -> Result<()> {
        let store = Store::open(&self.folder)?;
        self.more.iter().try_for_each(|folder| store.absorb(folder))?;
        let survey = store.survey()?;
        if !survey.gaps.is_empty() {
            return Err(Error::Input(self.refusal(&survey)));
        }
        let source = &survey.manifest.scenario;
        let gallery =
            Gallery::of(&survey.manifest, &source.document(&self.folder), &source.overrides)?;
        super::warn(&survey.manifest.warnings);
        publish(&store, survey.manifest, (!self.no_figures).then_some(&gallery))
    }

    fn refusal(&self, Survey { manifest, count, gaps }: &Survey) -> String {
        const SHOWN: usize = 20;
        let reasons: String = gaps
            .iter()
            .take(SHOWN)
            .map(|(index, reason)| format!("  shard {index}/{count}: {reason}\n"))
            .collect();
        let (scenario, folder) = (
            manifest.scenario.file(&self.folder).map(|file| file.display().to_string()),
            self.folder.display().to_string(),
        );
        let mut arguments: Vec<&str> =
            scenario.as_deref().into_iter().chain(["--out", &folder]).collect();
        arguments.extend(manifest.scenario.overrides.iter().flat_map(|text| ["--set", text]));
        let arguments = shell_line(arguments);
        let here: String = gaps
            .keys()
            .take(SHOWN)
            .map(|index| format!("\n  idlegrid run {arguments} --shard {index}/{count}"))
            .collect();
        format!(
            "{folder}: cannot merge, as {} of {count} shards are not done\n{reasons}Resubmit \
             them, with any options that they had:\n  idlegrid submit {arguments} --shards \
             {count} --only {}\nor run them here:{here}",
            gaps.len(),
            listed(gaps.keys())
        )
    }
}
