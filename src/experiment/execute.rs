//! Does runs, in parallel.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;

use super::manifest::{Manifest, RunIndex};
use super::policies::Policies;
use super::record::{Record, Status};
use super::store::Store;
use crate::engine::{Outcome, Rules, World, lower_bound, simulate};
use crate::error::Result;
use crate::output;
use crate::scenario::{Scenario, Setup};

pub(crate) trait Progress: Sync {
    /// Says how many runs there are to do, and how many were found stored.
    fn begin(&self, to_do: usize, stored: usize);
    fn stage(&self, doing: &str);
    fn run_done(&self);
}

pub(crate) struct Job<'a> {
    pub(crate) scenario: &'a Scenario,
    pub(crate) manifest: &'a Manifest,
    pub(crate) keeps_schedules: bool,
    pub(crate) progress: &'a dyn Progress,
}

/// A run that has just ended.
pub(crate) struct Finished<'a> {
    pub(crate) run: RunIndex,
    pub(crate) record: Record,
    setup: &'a Setup,
    world: &'a World,
    machines: &'a [u32],
    outcome: Outcome,
}

impl Finished<'_> {
    pub(crate) fn write_schedule(&self, path: &Path) -> Result<()> {
        let rows = self.outcome.schedule.iter().map(|stint| {
            let machine = self.setup.grid.name(self.machines[stint.machine.index()]);
            [
                self.world.workload.name(stint.task),
                machine,
                stint.start.to_string(),
                stint.end.to_string(),
                stint.fate.name().to_owned(),
            ]
        });
        output::write_csv(path, ["task", "machine", "start_s", "end_s", "outcome"], rows)
    }
}

impl Job<'_> {
    /// Does those of `runs` that the store lacks, and stores each as it ends. Errors are tried again.
    pub(crate) fn fill(&self, store: &Store, runs: Vec<RunIndex>) -> Result<()> {
        let (stored, wanted) = (store.records(self.manifest)?, runs.len());
        let is_stored = |key: String| {
            stored.get(&key).is_some_and(|record| record.status != Status::Error)
                && (!self.keeps_schedules || store.schedule(&key).exists())
        };
        let to_do: Vec<RunIndex> =
            runs.into_iter().filter(|&run| !is_stored(self.manifest.key(run))).collect();
        drop(stored);
        self.progress.begin(to_do.len(), wanted - to_do.len());
        self.execute(to_do, |finished| {
            let key = self.manifest.key(finished.run);
            if self.keeps_schedules {
                finished.write_schedule(&store.schedule(&key))?;
            }
            store.append(&key, &finished.record)
        })
    }

    pub(crate) fn execute(
        &self,
        mut runs: Vec<RunIndex>,
        take: impl Fn(Finished) -> Result<()> + Sync,
    ) -> Result<()> {
        runs.sort_unstable();
        let (mut policies, mut makers) = (Policies::default(), HashMap::new());
        for run in &runs {
            makers.entry((run.point, run.cell)).or_insert_with(|| {
                policies.prepare(&self.scenario.setups[run.point], run.cell, self.progress)
            });
        }
        self.progress.stage("running");
        let by_world: Vec<&[RunIndex]> =
            runs.chunk_by(|a, b| (a.point, a.replication) == (b.point, b.replication)).collect();
        by_world.into_par_iter().with_max_len(1).try_for_each(|runs| {
            let setup = &self.scenario.setups[runs[0].point];
            let (world, machines) =
                setup.world(runs[0].replication).map_err(|fault| self.scenario.error(&fault))?;
            let rules = Rules { keeps_schedule: self.keeps_schedules, ..setup.rules };
            let bound = lower_bound(&world, &rules.recovery);
            runs.par_iter().with_max_len(1).try_for_each(|&run| {
                let began = Instant::now();
                let predictor = setup.predictors[setup.cell(run.cell).1].item.as_ref();
                let outcome =
                    simulate(&world, &rules, &mut *makers[&(run.point, run.cell)](), predictor);
                let record = Record::new(&world, &outcome, bound, began.elapsed().as_secs_f64());
                take(Finished { run, record, setup, world: &world, machines: &machines, outcome })?;
                self.progress.run_done();
                Ok(())
            })
        })
    }
}
