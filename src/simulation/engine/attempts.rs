//! The truth about running tasks: when they end, and what an outage does to them.

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::end_queue::EndQueue;
use super::ledger::{Fate, Ledger, Outcome, Stint};
use super::{Ending, OnFailure, Rules, World};
use crate::base::units::{MachineId, TaskId, Time};
use crate::simulation::model::{Checkpoints, Pauses, Progress, View};

/// Just one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Attempt {
    task: TaskId,
    is_copy: bool,
    /// The checkpoint that it started from.
    base: Checkpoint,
    compute: Time,
    /// What its pauses do not share with all others.
    every: Time,
    restores: bool,
    /// When it began or was last resumed; while suspended, when it stopped.
    since: Time,
    /// Its time on the machine before `since`.
    earlier: Time,
    /// `NEVER` while suspended.
    end: Time,
}

#[derive(Clone, Copy, Default)]
struct Checkpoint {
    demand_met: f64,
    /// The computing time that went into it, over all attempts.
    compute: Time,
}

/// What earlier attempts at a task left behind.
#[derive(Clone, Copy, Default)]
struct Legacy {
    best: Checkpoint,
    /// Their computing time that is not lost. Whether it was useful shows when the task ends.
    kept: Time,
}

impl Attempt {
    fn is_suspended(&self) -> bool {
        self.end == Time::NEVER
    }

    fn pauses(&self, rules: &Rules) -> Pauses {
        rules.recovery.checkpoint.map_or(Pauses::NONE, |Checkpoints { cost, restore, .. }| {
            Pauses { every: self.every, cost, restore }.restoring(self.restores)
        })
    }

    fn progress(&self, rules: &Rules, now: Time) -> Progress {
        self.pauses(rules).progress(self.compute, self.elapsed(now))
    }

    fn stint(&self, rules: &Rules, machine: MachineId, end: Time, fate: Fate) -> Stint {
        Stint {
            task: self.task,
            machine,
            start: self.since,
            end,
            fate,
            is_copy: self.is_copy,
            pauses: self.pauses(rules),
            earlier: self.earlier,
        }
    }

    fn elapsed(&self, now: Time) -> Time {
        if self.is_suspended() { self.earlier } else { self.earlier + (now - self.since) }
    }
}

pub(super) struct Attempts<'a> {
    world: &'a World,
    rules: &'a Rules,
    on_machine: Vec<Option<Attempt>>,
    /// An entry counts only while it matches its machine's attempt.
    ends: EndQueue,
    legacies: FxHashMap<TaskId, Legacy>,
    active: usize,
    /// The last time that a task arrived, ended, or kept work through an outage.
    pub(super) last_progress: Time,
    pub(super) ledger: Ledger,
}

impl<'a> Attempts<'a> {
    pub(super) fn new(world: &'a World, rules: &'a Rules) -> Self {
        Self {
            world,
            rules,
            on_machine: vec![None; world.availability.machines()],
            ends: EndQueue::default(),
            legacies: FxHashMap::default(),
            active: 0,
            last_progress: Time::ZERO,
            ledger: Ledger::new(world, rules.keeps_schedule),
        }
    }

    /// The tasks that are neither completed nor abandoned, arrived or not.
    pub(super) fn open_tasks(&self) -> usize {
        self.ledger.outcome.unfinished
    }

    /// How many attempts are running or suspended.
    pub(super) fn active(&self) -> usize {
        self.active
    }

    pub(super) fn arrive(&mut self, view: &View) {
        self.last_progress = view.now();
        self.ledger.record_arrival(view);
    }

    /// A guess at the machine whose attempt ends after so many others.
    pub(super) fn coming(&self, after: usize) -> Option<MachineId> {
        self.ends.coming(after)
    }

    pub(super) fn prefetch(&self, machine: MachineId) {
        prefetch_index(&self.on_machine, machine.index());
    }

    pub(super) fn next_end(&mut self) -> Time {
        while let Some((end, machine)) = self.ends.first() {
            if self.on_machine[machine.index()].is_some_and(|attempt| attempt.end == end) {
                return end;
            }
            self.ends.pop();
        }
        Time::NEVER
    }

    /// Sets going the task that the view shows on the machine.
    pub(super) fn begin(&mut self, view: &mut View, machine: MachineId) {
        let task = view.running(machine).expect("the machine has just started a task").task;
        let mut base = Checkpoint::default();
        if self.rules.recovery.checkpoint.is_some() {
            for other in view.running_on(task).collect::<Vec<_>>() {
                self.bank(view, other);
            }
            base = self.legacies.get(&task).map_or(base, |legacy| legacy.best);
            view.expect_end(machine, view.now() + view.estimate(task, machine));
        }
        let compute = self.world.run_times.of(
            task,
            (self.world.true_demand(task) - base.demand_met).max(0.0),
            machine,
        );
        self.active += 1;
        self.ledger.outcome.attempts += 1;
        self.set_going(
            view.now(),
            machine,
            Attempt {
                task,
                is_copy: view.running_on(task).next() != Some(machine),
                base,
                compute,
                every: view.pauses().every,
                restores: view.has_checkpoint(task),
                since: view.now(),
                earlier: Time::ZERO,
                end: Time::NEVER,
            },
        );
    }

    fn set_going(&mut self, now: Time, machine: MachineId, attempt: Attempt) {
        let end = (now + (attempt.pauses(self.rules).duration(attempt.compute) - attempt.earlier))
            .min(Time::NEVER - Time::TICK);
        self.on_machine[machine.index()] = Some(Attempt { since: now, end, ..attempt });
        self.ends.push(end, machine);
    }

    /// Makes the latest checkpoint of the machine's attempt the task's own, if it is the furthest.
    fn bank(&mut self, view: &mut View, machine: MachineId) {
        let Some(attempt) = self.on_machine[machine.index()] else { return };
        let saved = attempt.progress(self.rules, view.now()).saved;
        if saved == Time::ZERO {
            return;
        }
        let demand_met =
            attempt.base.demand_met + self.world.run_times.met(attempt.task, machine, saved);
        let legacy = self.legacies.entry(attempt.task).or_default();
        if demand_met > legacy.best.demand_met {
            legacy.best = Checkpoint { demand_met, compute: attempt.base.compute + saved };
            // A task that has outrun its estimate is expected to need as much again as the excess.
            view.note_checkpoint(
                attempt.task,
                (self.world.estimated_demand(attempt.task) - demand_met).abs(),
            );
            self.last_progress = view.now();
        }
    }

    /// Completes what ends now. Returns whether any of it was unforeseen.
    pub(super) fn complete_due(&mut self, view: &mut View) -> bool {
        let (now, mut unforeseen) = (view.now(), false);
        while self.next_end() == now
            && let Some((_, machine)) = self.ends.pop()
        {
            unforeseen |= view.count_completion(machine);
            let (attempt, _) = self.remove(view, machine, Fate::Completed);
            let mut others = self.legacies.remove(&attempt.task).unwrap_or_default().kept;
            while let Some(copy) = { view.running_on(attempt.task).next() } {
                others += self.remove(view, copy, Fate::Cancelled).1;
                unforeseen = true;
            }
            let times = &mut self.ledger.outcome.times;
            times.useful += attempt.base.compute + attempt.compute;
            times.cancelled += others - attempt.base.compute;
            self.ledger.record_completion(self.world, attempt.task, now);
            self.last_progress = now;
        }
        unforeseen
    }

    /// Applies an outage to whatever the machine is running.
    pub(super) fn interrupt(&mut self, view: &mut View, machine: MachineId) {
        let Some(attempt) = self.on_machine[machine.index()] else { return };
        let (now, task) = (view.now(), attempt.task);
        self.ledger.outcome.failures += 1;
        view.count_failure(task);
        if self.rules.recovery.on_failure == OnFailure::Suspend {
            self.ledger.record_stint(attempt.stint(self.rules, machine, now, Fate::Suspended));
            self.on_machine[machine.index()] = Some(Attempt {
                since: now,
                earlier: attempt.elapsed(now),
                end: Time::NEVER,
                ..attempt
            });
            self.last_progress = now;
            return;
        }
        self.bank(view, machine);
        let saved = attempt.progress(self.rules, now).saved;
        let lost = self.remove(view, machine, Fate::Failed).1 - saved;
        self.ledger.outcome.times.lost += lost;
        self.ledger.outcome.lost_work += self.world.run_times.work_in(machine, lost);
        if saved > Time::ZERO {
            self.legacies.entry(task).or_default().kept += saved;
        }
        if !view.has_ended(task) {
            return;
        }
        if self
            .rules
            .recovery
            .failure_limit()
            .is_some_and(|limit| view.failures(task) as usize >= limit)
        {
            self.ledger.outcome.times.cancelled +=
                self.legacies.remove(&task).unwrap_or_default().kept;
            self.ledger.record_abandonment();
            self.last_progress = now;
        } else {
            view.make_pending(task);
        }
    }

    /// Continues the attempt, if any, that was suspended on a machine that has come back.
    pub(super) fn resume(&mut self, view: &mut View, machine: MachineId) {
        if let (Some(attempt), Some(running)) =
            (self.on_machine[machine.index()], view.running(machine))
        {
            view.expect_end(machine, running.expected_end + (view.now() - attempt.since));
            self.set_going(view.now(), machine, attempt);
        }
    }

    /// EndQueue the machine's attempt. Returns it with its computing time, which the caller accounts for.
    fn remove(&mut self, view: &mut View, machine: MachineId, fate: Fate) -> (Attempt, Time) {
        view.vacate(machine);
        self.settle(view.now(), machine, fate)
    }

    fn settle(&mut self, now: Time, machine: MachineId, fate: Fate) -> (Attempt, Time) {
        let attempt = self.on_machine[machine.index()].take().expect("the machine has an attempt");
        self.active -= 1;
        if !attempt.is_suspended() {
            self.ledger.record_stint(attempt.stint(self.rules, machine, now, fate));
        }
        let computed = attempt.progress(self.rules, now).computed;
        self.ledger.outcome.times.overhead += attempt.elapsed(now) - computed;
        (attempt, computed)
    }

    pub(super) fn close(mut self, view: &View, ending: Ending) -> Outcome {
        for machine in view.machines() {
            if self.on_machine[machine.index()].is_some() {
                let computed = self.settle(view.now(), machine, Fate::Unfinished).1;
                self.ledger.outcome.times.running += computed;
            }
        }
        for legacy in self.legacies.values() {
            self.ledger.outcome.times.running += legacy.kept;
        }
        self.ledger.close(view, ending)
    }
}
