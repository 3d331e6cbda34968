//! How events and moves change the view. Only the engine and checked moves call these.

use std::collections::VecDeque;
use std::rc::Rc;

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::checkpoint::{Checkpoints, Pauses};
use super::run_times::RunTimes;
use super::search::ReadyIndex;
use super::view::{Counts, MachineState, Place, Running, TaskState, View};
use crate::base::units::{MachineId, TaskId, Time};
use crate::learning::predictors::Forecasts;

impl View {
    /// No task has arrived, and every machine is down.
    pub(crate) fn new(
        now: Time,
        run_times: RunTimes,
        forecasts: Option<Forecasts>,
        checkpoints: Option<Checkpoints>,
        seed: u64,
    ) -> Self {
        Self {
            now,
            seed,
            is_pass: false,
            machines: vec![MachineState::default(); run_times.speeds.len()],
            starts: vec![Time::ZERO; run_times.speeds.len()],
            run_times,
            tasks: Vec::new(),
            pending: VecDeque::new(),
            counts: Counts::default(),
            copies: FxHashMap::default(),
            changed: Vec::new(),
            startable: Vec::new(),
            started: Vec::new(),
            spare_queues: Vec::new(),
            index: ReadyIndex::default(),
            forecasts: forecasts.map(Rc::new),
            forecast_is_new: false,
            typical_run: None,
            checkpoints,
            pauses: Pauses::NONE,
        }
    }

    /// A copy to try moves on. It shares the forecasts, so it must be gone before the next event.
    pub(crate) fn fork(&self) -> Self {
        Self {
            run_times: self.run_times.clone(),
            tasks: self.tasks.clone(),
            machines: self.machines.clone(),
            starts: self.starts.clone(),
            pending: self.pending.clone(),
            copies: self.copies.clone(),
            changed: self.changed.clone(),
            startable: self.startable.clone(),
            started: self.started.clone(),
            spare_queues: Vec::new(),
            index: self.index.clone(),
            forecasts: self.forecasts.clone(),
            ..*self
        }
    }

    pub(crate) fn advance_to(&mut self, now: Time) {
        self.counts.uptime += i128::from((now - self.now).as_micros()) * self.counts.up as i128;
        self.now = now;
    }

    /// Machine time up so far, in microseconds.
    pub(crate) fn uptime(&self) -> i128 {
        self.counts.uptime
    }

    pub(crate) fn up_since(&self, machine: MachineId) -> Option<Time> {
        self.machines[machine.index()].up_since()
    }

    pub(crate) fn prefetch_machine(&self, machine: MachineId) {
        prefetch_index(&self.machines, machine.index());
        prefetch_index(&self.starts, machine.index());
        prefetch_index(&self.run_times.speeds, machine.index());
    }

    /// The task need not have arrived.
    pub(crate) fn prefetch_task(&self, index: usize) {
        // A task's state may reach into the next one's cache line.
        prefetch_index(&self.tasks, index);
        prefetch_index(&self.tasks, index + 1);
    }

    #[inline]
    fn touch(&mut self, machine: MachineId) -> &mut MachineState {
        self.index.mark_stale(machine);
        let state = &mut self.machines[machine.index()];
        if !std::mem::replace(&mut state.changed, true) {
            self.changed.push(machine);
        }
        state
    }

    fn forecasts_mut(forecasts: &mut Option<Rc<Forecasts>>) -> Option<&mut Forecasts> {
        forecasts.as_mut().map(|shared| Rc::get_mut(shared).expect("no fork outlives its decision"))
    }

    pub(crate) fn take_sample(&mut self) {
        if let Some(forecasts) = Self::forecasts_mut(&mut self.forecasts) {
            forecasts.sample(self.now, self.machines.iter().map(MachineState::up_since));
            self.typical_run = None;
        }
    }

    pub(crate) fn come_up(&mut self, machine: MachineId) {
        self.touch(machine).up_since = self.now;
        self.counts.up += 1;
    }

    /// Its queued tasks go to the back of the pending list.
    pub(crate) fn go_down(&mut self, machine: MachineId) {
        self.touch(machine).up_since = Time::NEVER;
        self.counts.up -= 1;
        self.counts.outages += 1;
        self.empty_queue(machine, Place::Pending);
        if let Some(forecasts) = Self::forecasts_mut(&mut self.forecasts) {
            forecasts.forget(machine.index());
        }
    }

    pub(crate) fn arrive(&mut self, demand: f64, bytes: f32) {
        let task = TaskId::new(self.tasks.len());
        self.counts.work += self.run_times.work(task, demand);
        self.tasks.push(TaskState {
            arrival: self.now,
            demand,
            since: self.now,
            machine: MachineId::new(0),
            bytes,
            failures: 0,
            place: Place::Ended,
            has_checkpoint: false,
        });
        self.make_pending(task);
    }

    pub(crate) fn arrived(&self) -> usize {
        self.tasks.len()
    }

    pub(crate) fn make_pending(&mut self, task: TaskId) {
        self.tasks[task.index()].place = Place::Pending;
        self.pending.push_back(task);
        self.counts.pending += 1;
    }

    pub(crate) fn has_ended(&self, task: TaskId) -> bool {
        self.tasks[task.index()].place == Place::Ended
    }

    pub(crate) fn count_failure(&mut self, task: TaskId) {
        self.tasks[task.index()].failures += 1;
    }

    /// Notes that the machine's task completes now. Returns whether that is off its estimate.
    pub(crate) fn count_completion(&mut self, machine: MachineId) -> bool {
        self.counts.completions += 1;
        let surprise = self.running(machine).filter(|running| running.expected_end != self.now);
        if let Some(Running { start, expected_end, .. }) = surprise {
            let (taken, expected) = ((self.now - start).as_f64(), (expected_end - start).as_f64());
            self.counts.errors += 2.0 * (taken - expected).abs() / (taken + expected);
        }
        surprise.is_some()
    }

    /// Notes that a checkpoint leaves `demand` of the task, as far as its estimate tells.
    pub(crate) fn note_checkpoint(&mut self, task: TaskId, demand: f64) {
        let state = &mut self.tasks[task.index()];
        (state.demand, state.has_checkpoint) = (demand, true);
    }

    pub(crate) fn expect_end(&mut self, machine: MachineId, end: Time) {
        if self.running(machine).is_some_and(|running| running.expected_end != end) {
            self.touch(machine).expected_end = end;
        }
    }

    /// Takes the running task off the machine. With no copy left it has ended, unless it is made pending.
    pub(crate) fn vacate(&mut self, machine: MachineId) {
        let state = self.touch(machine);
        if !std::mem::take(&mut state.is_busy) {
            return;
        }
        let task = state.task;
        if !state.queue.is_empty() {
            self.startable.push(machine);
        }
        let state = &mut self.tasks[task.index()];
        let Some(copies) = self.copies.get_mut(&task) else {
            state.place = Place::Ended;
            return;
        };
        let position = copies.iter().position(|&copy| copy == machine);
        let removed = copies.remove(position.unwrap_or(0));
        if position.is_none() {
            state.machine = removed;
        }
        if copies.is_empty() {
            self.copies.remove(&task);
        }
    }

    fn empty_queue(&mut self, machine: MachineId, place: Place) {
        while let Some((task, _)) = self.machines[machine.index()].queue.pop_front() {
            self.counts.queued -= 1;
            self.make_pending(task);
            self.tasks[task.index()].place = place;
        }
        self.machines[machine.index()].queued_time = Time::ZERO;
    }

    pub(super) fn take_back_queued(&mut self) {
        if self.counts.queued == 0 {
            return;
        }
        self.tidy_pending();
        for machine in self.machines() {
            if !self.machines[machine.index()].queue.is_empty() {
                self.touch(machine);
                self.empty_queue(machine, Place::TakenBack);
            }
        }
    }

    /// The tasks must be the last in their queues, in any order.
    pub(super) fn withdraw(&mut self, tasks: &[TaskId]) {
        self.tidy_pending();
        for task in tasks {
            let state = self.touch(self.tasks[task.index()].machine);
            let (last, estimate) = state.queue.pop_back().expect("the task is queued");
            state.queued_time =
                if state.queue.is_empty() { Time::ZERO } else { state.queued_time - estimate };
            self.counts.queued -= 1;
            self.make_pending(last);
            self.tasks[last.index()].place = Place::TakenBack;
        }
    }

    /// Puts a pending or queued task on a machine's queue, at `position` or else at the back.
    pub(super) fn enqueue(&mut self, task: TaskId, machine: MachineId, position: Option<usize>) {
        let TaskState { place, machine: former, .. } = self.tasks[task.index()];
        if place == Place::Queued {
            let state = self.touch(former);
            state.queue.retain(|queued| queued.0 != task);
            state.queued_time = state.queue.iter().map(|queued| queued.1).sum();
        } else {
            self.counts.pending -= 1;
            self.counts.queued += 1;
        }
        let state = &mut self.tasks[task.index()];
        if place == Place::Pending || former != machine {
            state.since = self.now;
        }
        (state.place, state.machine) = (Place::Queued, machine);
        while self.pending.front().is_some_and(|&head| !self.is_pending(head)) {
            self.pending.pop_front();
        }
        let estimate = self.estimate(task, machine);
        let queue = &mut self.machines[machine.index()].queue;
        if queue.capacity() == 0 {
            *queue = self.spare_queues.pop().unwrap_or_default();
        }
        match position {
            Some(position) => queue.insert(position, (task, estimate)),
            None => queue.push_back((task, estimate)),
        }
        let state = self.touch(machine);
        state.queued_time += estimate;
        if !state.is_busy && state.queue.len() == 1 {
            self.startable.push(machine);
        }
    }

    fn tidy_pending(&mut self) {
        if self.pending.len() > self.counts.pending {
            self.pending = self.pending().collect();
        }
    }

    /// Starts the next task on each machine that is free.
    pub(crate) fn start_queued(&mut self) {
        for next in 0..self.startable.len() {
            let machine = self.startable[next];
            let state = &mut self.machines[machine.index()];
            if !state.is_busy
                && let Some((task, estimate)) = state.queue.pop_front()
            {
                state.queued_time -= estimate;
                if state.queue.is_empty() {
                    state.queued_time = Time::ZERO;
                    self.spare_queues.push(std::mem::take(&mut state.queue));
                }
                self.counts.queued -= 1;
                self.tasks[task.index()].place = Place::Running;
                self.start(task, machine);
            }
        }
        self.startable.clear();
    }

    pub(super) fn start_copy(&mut self, task: TaskId, machine: MachineId) {
        self.copies.entry(task).or_default().push(machine);
        self.start(task, machine);
    }

    fn start(&mut self, task: TaskId, machine: MachineId) {
        let expected_end = self.now + self.estimate(task, machine);
        let state = self.touch(machine);
        (state.task, state.expected_end, state.is_busy) = (task, expected_end, true);
        self.starts[machine.index()] = self.now;
        self.started.push(machine);
    }

    pub(crate) fn begin_decision(&mut self, is_pass: bool) {
        self.is_pass = is_pass;
        if let Some(checkpoints) = self.checkpoints {
            self.pauses = checkpoints.pauses(self.counts.uptime as f64, self.counts.outages);
        }
        if self.forecasts.is_some() && self.typical_run.is_none() && !self.tasks.is_empty() {
            let mean_speed = self.run_times.speeds.iter().sum::<f64>() / self.machines.len() as f64;
            self.typical_run = Some(
                Time::nearest(self.counts.work / self.tasks.len() as f64 / mean_speed)
                    .max(Time::from_secs(1)),
            );
            self.forecast_is_new = true;
        }
    }

    /// Starts what can start, and puts the machines concerned into `started`.
    pub(crate) fn end_decision(&mut self, started: &mut Vec<MachineId>) {
        self.start_queued();
        self.tidy_pending();
        for machine in &self.changed {
            self.machines[machine.index()].changed = false;
        }
        self.changed.clear();
        self.forecast_is_new = false;
        self.index.drop_bands();
        started.clear();
        if self.started.is_empty() {
            return;
        }
        std::mem::swap(started, &mut self.started);
        started.sort_unstable();
        if self.copies.is_empty() {
            return;
        }
        // A policy has yet to hear of the copies that were added after its own moves.
        for &machine in started.iter() {
            if self
                .running(machine)
                .is_some_and(|running| self.tasks[running.task.index()].machine != machine)
            {
                self.touch(machine);
            }
        }
    }
}
