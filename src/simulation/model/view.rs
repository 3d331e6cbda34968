//! The observable state of the grid.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::checkpoint::{Checkpoints, Pauses};
use super::run_times::RunTimes;
use super::search::ReadyIndex;
use crate::base::units::{MachineId, TaskId, Time};
use crate::learning::predictors::Forecasts;

/// What a policy may know: the present, the past and estimates, never a true run time or the future.
pub struct View {
    pub(super) now: Time,
    pub(super) is_pass: bool,
    pub(super) seed: u64,
    pub(super) run_times: RunTimes,
    /// The tasks that have arrived.
    pub(super) tasks: Vec<TaskState>,
    pub(super) machines: Vec<MachineState>,
    /// When each machine's latest attempt began.
    pub(super) starts: Vec<Time>,
    /// May also list tasks that were assigned during this decision.
    pub(super) pending: VecDeque<TaskId>,
    pub(super) counts: Counts,
    /// The machines of running tasks beyond the one in their `place`.
    pub(super) copies: FxHashMap<TaskId, Vec<MachineId>>,
    pub(super) changed: Vec<MachineId>,
    /// Free machines that have been given a task.
    pub(super) startable: Vec<MachineId>,
    /// Machines whose task the engine has yet to set going.
    pub(super) started: Vec<MachineId>,
    /// Emptied queues, whose memory is likelier to be in the cache than a free machine's own would be.
    pub(super) spare_queues: Vec<VecDeque<(TaskId, Time)>>,
    pub(super) index: ReadyIndex,
    pub(super) forecasts: Option<Rc<Forecasts>>,
    pub(super) forecast_is_new: bool,
    /// The mean estimated run time of the tasks so far at the mean speed, renewed with each forecast.
    pub(super) typical_run: Option<Time>,
    pub(super) checkpoints: Option<Checkpoints>,
    pub(super) pauses: Pauses,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) pending: usize,
    pub(super) queued: usize,
    pub(super) up: usize,
    /// Machine time up so far, history included, in microseconds.
    pub(super) uptime: i128,
    pub(super) outages: u64,
    /// Estimated work of all the tasks that have arrived, in microseconds.
    pub(super) work: f64,
    /// The attempts that have completed, and the sum of their estimates' relative errors.
    pub(super) completions: u64,
    pub(super) errors: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Pending,
    /// Pending, having been taken off this machine's queue.
    TakenBack,
    Queued,
    Running,
    Ended,
}

#[derive(Clone)]
pub(super) struct TaskState {
    pub(super) arrival: Time,
    /// The estimate of what remains.
    pub(super) demand: f64,
    /// When it joined the queue of `machine`.
    pub(super) since: Time,
    pub(super) machine: MachineId,
    pub(super) bytes: f32,
    pub(super) failures: u32,
    pub(super) place: Place,
    pub(super) has_checkpoint: bool,
}

/// Just one cache line, as large grids spend much of their time waiting for these.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct MachineState {
    /// `NEVER` while it is down.
    pub(super) up_since: Time,
    /// These two count only while it `is_busy`.
    pub(super) task: TaskId,
    pub(super) expected_end: Time,
    pub(super) is_busy: bool,
    /// Each task with its estimate.
    pub(super) queue: VecDeque<(TaskId, Time)>,
    pub(super) queued_time: Time,
    pub(super) changed: bool,
}

impl Default for MachineState {
    fn default() -> Self {
        Self {
            up_since: Time::NEVER,
            task: TaskId::new(0),
            expected_end: Time::ZERO,
            is_busy: false,
            queue: VecDeque::new(),
            queued_time: Time::ZERO,
            changed: false,
        }
    }
}

impl MachineState {
    pub(super) fn up_since(&self) -> Option<Time> {
        (self.up_since != Time::NEVER).then_some(self.up_since)
    }
}

/// A task under way on a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Running {
    /// The task.
    pub task: TaskId,
    /// When this attempt began.
    pub start: Time,
    /// When it should end by its estimate. This may have passed.
    pub expected_end: Time,
}

impl View {
    /// The time since the workload began.
    pub fn now(&self) -> Time {
        self.now
    }

    /// Whether this decision is a pass, at which queued tasks are to be reconsidered.
    pub fn is_pass(&self) -> bool {
        self.is_pass
    }

    /// A seed for the policy's own random draws. It depends on the scenario's seed and the replication alone.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// All machines, up or down, by number.
    pub fn machines(&self) -> impl ExactSizeIterator<Item = MachineId> + use<> {
        (0..self.machines.len()).map(MachineId::new)
    }

    /// The machines that are up, by number. Only these can be given tasks.
    pub fn up_machines(&self) -> impl Iterator<Item = MachineId> {
        self.machines().filter(|&machine| self.is_up(machine))
    }

    /// How many machines are up.
    pub fn up_count(&self) -> usize {
        self.counts.up
    }

    /// The machines that came up, went down, or whose tasks changed since the last decision ended.
    pub fn changed_machines(&self) -> &[MachineId] {
        &self.changed
    }

    /// Whether the machine is up.
    pub fn is_up(&self, machine: MachineId) -> bool {
        self.machines[machine.index()].up_since().is_some()
    }

    /// Whether the machine is up, with no task running or queued.
    pub fn is_idle(&self, machine: MachineId) -> bool {
        self.is_up(machine) && self.load(machine) == 0
    }

    /// The machine's speed. Under an ETC matrix it is inferred from the machine's mean run time.
    pub fn speed(&self, machine: MachineId) -> f64 {
        self.run_times.speeds[machine.index()]
    }

    /// What the machine is running.
    pub fn running(&self, machine: MachineId) -> Option<Running> {
        let MachineState { task, expected_end, is_busy, .. } = self.machines[machine.index()];
        is_busy.then(|| Running { task, start: self.starts[machine.index()], expected_end })
    }

    pub(crate) fn is_busy(&self, machine: MachineId) -> bool {
        self.machines[machine.index()].is_busy
    }

    /// The tasks that wait on the machine, next first.
    pub fn queue(&self, machine: MachineId) -> impl Iterator<Item = TaskId> {
        self.machines[machine.index()].queue.iter().map(|&(task, _)| task)
    }

    /// The machine's number of tasks, the running one included.
    pub fn load(&self, machine: MachineId) -> usize {
        let state = &self.machines[machine.index()];
        state.queue.len() + usize::from(state.is_busy)
    }

    /// How long from now the machine's running and queued tasks should take.
    pub fn ready(&self, machine: MachineId) -> Time {
        self.rest_of_running(machine) + self.machines[machine.index()].queued_time
    }

    /// A task that has overrun its estimate is expected to need as long again as its overrun.
    pub(crate) fn rest_of_running(&self, machine: MachineId) -> Time {
        let MachineState { expected_end, is_busy, .. } = self.machines[machine.index()];
        if is_busy { (expected_end - self.now).max(self.now - expected_end) } else { Time::ZERO }
    }

    /// Like `ready`, for a task that would overtake the younger ones in the queue.
    pub(crate) fn ready_for_age(&self, machine: MachineId, task: TaskId) -> Time {
        let older = self.machines[machine.index()].queue.iter().filter(|queued| queued.0 < task);
        self.rest_of_running(machine) + older.map(|queued| queued.1).sum()
    }

    /// The tasks that have no machine, from the head of the pending list.
    pub fn pending(&self) -> impl DoubleEndedIterator<Item = TaskId> {
        self.pending.iter().copied().filter(|&task| self.is_pending(task))
    }

    pub(super) fn is_pending(&self, task: TaskId) -> bool {
        matches!(self.tasks[task.index()].place, Place::Pending | Place::TakenBack)
    }

    /// The tasks that are pending or queued.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = TaskId> {
        self.pending().chain(self.machines().flat_map(|machine| self.queue(machine)))
    }

    pub(crate) fn pending_count(&self) -> usize {
        self.counts.pending
    }

    pub(crate) fn queued_count(&self) -> usize {
        self.counts.queued
    }

    /// The mean gap between estimated and true run time so far, as a share of the mean of the two.
    /// A `guess` at it counts as `weight` completions.
    pub(crate) fn estimate_error(&self, guess: f64, weight: f64) -> f64 {
        (self.counts.errors + guess * weight) / (self.counts.completions as f64 + weight)
    }

    /// The machine on which the task is queued, and since when.
    pub fn queued_on(&self, task: TaskId) -> Option<(MachineId, Time)> {
        let state = &self.tasks[task.index()];
        (state.place == Place::Queued).then_some((state.machine, state.since))
    }

    /// The machines on which the task is running: more than one if it has been copied.
    pub fn running_on(&self, task: TaskId) -> impl Iterator<Item = MachineId> {
        let state = &self.tasks[task.index()];
        let first = (state.place == Place::Running).then_some(state.machine);
        first.into_iter().chain(self.copies.get(&task).into_iter().flatten().copied())
    }

    /// When the task arrived.
    pub fn arrival(&self, task: TaskId) -> Time {
        self.tasks[task.index()].arrival
    }

    /// The task's size in bytes, or 0 if the workload gives none.
    pub fn size(&self, task: TaskId) -> f64 {
        self.tasks[task.index()].bytes.into()
    }

    /// How many of the task's attempts outages have hit.
    pub fn failures(&self, task: TaskId) -> u32 {
        self.tasks[task.index()].failures
    }

    /// The estimate of the task's remaining work: its run time at speed 1, or under an ETC matrix
    /// its mean run time.
    pub fn work(&self, task: TaskId) -> Time {
        Time::nearest(self.run_times.work(task, self.demand(task)))
    }

    /// The task's estimated run time on the machine, with any pauses for checkpoints.
    pub fn estimate(&self, task: TaskId, machine: MachineId) -> Time {
        self.pauses_of(task).duration(self.computing_time(task, machine))
    }

    pub(crate) fn demand(&self, task: TaskId) -> f64 {
        self.tasks[task.index()].demand
    }

    pub(crate) fn has_checkpoint(&self, task: TaskId) -> bool {
        self.tasks[task.index()].has_checkpoint
    }

    /// The pauses that an attempt at the task would have if it started now.
    fn pauses_of(&self, task: TaskId) -> Pauses {
        self.pauses.restoring(self.has_checkpoint(task))
    }

    pub(crate) fn pauses(&self) -> Pauses {
        self.pauses
    }

    /// The machine's queue, each task with the estimate that it had when it joined.
    pub(crate) fn queue_with_estimates(
        &self,
        machine: MachineId,
    ) -> impl Iterator<Item = (TaskId, Time)> {
        self.machines[machine.index()].queue.iter().copied()
    }

    /// The task's estimated computing time on the machine, without pauses.
    pub(crate) fn computing_time(&self, task: TaskId, machine: MachineId) -> Time {
        self.run_times.of(task, self.demand(task), machine)
    }

    /// Whether run times are `work / speed`, so that a task with more work is longer everywhere.
    pub(crate) fn runs_by_speed(&self) -> bool {
        self.run_times.matrix.is_none()
    }
}
