//! Copies of running tasks on idle machines, added to any policy.

use std::cmp::Reverse;

use priority_queue::PriorityQueue;
use rustc_hash::FxBuildHasher;

use super::Policy;
use super::work_queue::{IdleMachines, WorkQueue};
use crate::base::checked::Small;
use crate::base::units::{MachineId, TaskId};
use crate::simulation::model::{Copies, View, When};
use crate::simulation::plan::Plan;
use crate::simulation::search::Offer;

const USUAL_RISK: f64 = 0.2;

impl Copies {
    /// How much a task wants another copy, if it is to get one.
    fn need(self, view: &View, task: TaskId) -> Option<u64> {
        let count =
            Some(view.running_on(task).count()).filter(|count| (1..self.max.0).contains(count))?;
        if self.when == When::Tail {
            return Some((self.max.0 - count) as u64);
        }
        let failure =
            |machine| 1.0 - view.survival(machine, view.now(), view.rest_of_running(machine));
        let risk: f64 = view.running_on(task).map(failure).product();
        // Positive floats sort as their bits do.
        (risk > self.risk.map_or(USUAL_RISK, |risk| risk.0)).then(|| risk.to_bits())
    }
}

/// Decides after the policy proper.
pub(crate) struct Copier {
    copies: Copies,
    idle: IdleMachines,
    /// What each machine ran when it was last looked at.
    seen: Vec<Option<TaskId>>,
    wanting: PriorityQueue<TaskId, (u64, Reverse<TaskId>), FxBuildHasher>,
}

impl Copier {
    pub(crate) fn new(copies: Copies) -> Self {
        Self {
            copies,
            idle: IdleMachines::default(),
            seen: Vec::new(),
            wanting: PriorityQueue::with_hasher(FxBuildHasher),
        }
    }

    fn rank(&mut self, view: &View, task: TaskId) {
        match self.copies.need(view, task) {
            Some(need) => drop(self.wanting.push(task, (need, Reverse(task)))),
            None => drop(self.wanting.remove(&task)),
        }
    }

    fn look_at(&mut self, view: &View, machine: MachineId) {
        let task = view.running(machine).map(|running| running.task);
        let former = std::mem::replace(&mut self.seen[machine.index()], task);
        former.into_iter().chain(task).for_each(|task| self.rank(view, task));
    }

    fn machine_for(&mut self, view: &View, task: TaskId) -> Option<MachineId> {
        if self.copies.when == When::Tail {
            return self.idle.take(view);
        }
        let idle = view.machines().filter(|&machine| view.is_idle(machine));
        idle.map(|machine| Offer::new(view.completion(task, machine), machine))
            .min()
            .map(|offer| offer.machine)
    }
}

impl Policy for Copier {
    fn decide(&mut self, plan: &mut Plan) {
        plan.start_queued();
        if self.seen.is_empty() || plan.forecast_is_new() {
            self.seen.resize(plan.machines().len(), None);
            plan.machines().for_each(|machine| self.look_at(plan, machine));
        } else {
            plan.changed_machines().iter().for_each(|&machine| self.look_at(plan, machine));
        }
        if self.copies.when == When::Tail {
            self.idle.update(plan);
        }
        if plan.pending_count() > 0 || (self.copies.when == When::Tail && plan.queued_count() > 0) {
            return;
        }
        while let Some((&task, &(need, _))) = self.wanting.peek() {
            // A risk shrinks as its task nears the end.
            if self.copies.need(plan, task) != Some(need) {
                self.rank(plan, task);
                continue;
            }
            let Some(machine) = self.machine_for(plan, task) else { return };
            plan.copy(task, machine);
            self.look_at(plan, machine);
        }
    }
}

/// The work queue with replication (Paranhos et al. 2003).
pub(crate) struct Wqr(WorkQueue, Copier);

impl Wqr {
    pub(crate) fn new(max: Small) -> Self {
        Self(WorkQueue::default(), Copier::new(Copies { when: When::Tail, max, risk: None }))
    }
}

impl Policy for Wqr {
    fn decide(&mut self, plan: &mut Plan) {
        self.0.decide(plan);
        self.1.decide(plan);
    }
}
