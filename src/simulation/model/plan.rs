//! A policy's moves, each checked as it is made.

use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;

use super::offer::{Offer, Shortlist};
use super::view::{Place, View};
use crate::base::units::{MachineId, TaskId, Time};

/// One decision. It reads as a [`View`] that already shows the moves made so far.
///
/// An illegal move is refused, and ends the run with the status `error`.
pub struct Plan<'a> {
    view: &'a mut View,
    requests: &'a mut Requests,
}

/// What a decision asks of the engine beyond its moves.
#[derive(Default)]
pub(crate) struct Requests {
    pub(crate) fault: Option<String>,
    pub(crate) wakes: Vec<Time>,
    /// Times at which a task's wait runs out, if it is still queued then.
    pub(crate) waits: Vec<(Time, TaskId)>,
    /// The policy that a selector chose.
    pub(crate) choice: Option<Arc<str>>,
}

impl Deref for Plan<'_> {
    type Target = View;

    fn deref(&self) -> &View {
        self.view
    }
}

impl<'a> Plan<'a> {
    pub(crate) fn new(view: &'a mut View, requests: &'a mut Requests) -> Self {
        Self { view, requests }
    }

    /// The machine that is up and would complete the task soonest, by [`View::completion`].
    pub fn best_offer(&mut self, task: TaskId) -> Option<Offer> {
        self.shortlist::<1>(task).offers().first().copied()
    }

    /// Gives the task to the machine that would complete it soonest, of which there must be one.
    pub(crate) fn assign_soonest(&mut self, task: TaskId) -> Offer {
        let offer = self.least_offer(task);
        self.assign(task, offer.machine);
        offer
    }

    /// `best_offer`, for callers that know a machine to be up.
    pub(crate) fn least_offer(&mut self, task: TaskId) -> Offer {
        self.best_offer(task).expect("a machine is up")
    }

    /// The fastest machine that is up, of which there must be one.
    pub(crate) fn fastest_up(&mut self) -> MachineId {
        self.view.fastest_up()
    }

    /// Speeds up about so many searches for each of `tasks` in this decision.
    pub(crate) fn expect_searches(&mut self, tasks: &[TaskId], each: usize) {
        self.view.expect_searches(tasks, each);
    }

    pub(crate) fn shortlist<const N: usize>(&mut self, task: TaskId) -> Shortlist<N> {
        self.view.shortlist(task)
    }

    /// Puts a pending or queued task at the back of the queue of a machine that is up. A free
    /// machine starts its first task when the decision ends.
    pub fn assign(&mut self, task: TaskId, machine: MachineId) {
        if self.may_assign(task, machine) {
            self.view.enqueue(task, machine, None);
        }
    }

    /// Puts a pending task ahead of the younger ones in a queue that is kept oldest first.
    pub(crate) fn assign_by_age(&mut self, task: TaskId, machine: MachineId) {
        if self.may_assign(task, machine) {
            let position =
                self.machines[machine.index()].queue.partition_point(|queued| queued.0 < task);
            self.view.enqueue(task, machine, Some(position));
        }
    }

    /// Returns every queued task to the back of the pending list.
    pub fn take_back_queued(&mut self) {
        self.view.take_back_queued();
    }

    /// Undoes the assignment of tasks that were given out in this decision.
    pub(crate) fn withdraw(&mut self, tasks: &[TaskId]) {
        self.view.withdraw(tasks);
    }

    /// Starts a further copy of a running task on an idle machine; the first to finish cancels the
    /// rest. Tasks that free machines have been given start first, so they can be copied too.
    pub fn copy(&mut self, task: TaskId, machine: MachineId) {
        self.start_queued();
        if self.tasks.get(task.index()).is_none_or(|state| state.place != Place::Running) {
            self.fail(format_args!("it copied task {task}, which is not running"));
        } else if machine.index() >= self.machines.len() || !self.is_idle(machine) {
            self.fail(format_args!(
                "it copied task {task} to machine {machine}, which is not up and idle"
            ));
        } else {
            self.view.start_copy(task, machine);
        }
    }

    pub(crate) fn start_queued(&mut self) {
        self.view.start_queued();
    }

    /// Asks for a decision at a later time, even if nothing happens then.
    pub fn wake_at(&mut self, time: Time) {
        if time > self.now {
            self.requests.wakes.push(time);
        } else {
            self.fail(format_args!("it asked to be woken at {time} s, which is not in the future"));
        }
    }

    /// Calls for a pass if the task is still queued at `time`. The next pass cancels this.
    pub(crate) fn limit_wait(&mut self, task: TaskId, time: Time) {
        self.requests.waits.push((time, task));
    }

    pub(crate) fn record_choice(&mut self, policy: &Arc<str>) {
        self.requests.choice = Some(policy.clone());
    }

    /// Ends the run with the status `error` and this cause.
    pub fn fail(&mut self, cause: impl Display) {
        self.requests.fault.get_or_insert_with(|| cause.to_string());
    }

    fn may_assign(&mut self, task: TaskId, machine: MachineId) -> bool {
        let fault = match (
            self.tasks.get(task.index()).map(|state| state.place),
            self.machines.get(machine.index()),
        ) {
            (None, _) => "no such task has arrived",
            (Some(Place::Running), _) => "the task is running",
            (Some(Place::Ended), _) => "the task has ended",
            (_, None) => "there is no such machine",
            (_, Some(state)) if state.up_since().is_none() => "the machine is down",
            _ => return true,
        };
        self.fail(format_args!("it assigned task {task} to machine {machine}, but {fault}"));
        false
    }
}
