//! What the batch heuristics share: each unmapped task's best offers, kept up to date.

use std::cmp::Reverse;

use crate::state::{Offer, Plan, Shortlist, View};
use crate::units::{MachineId, TaskId, Time};

/// Offers kept for each task, so that few need a new search when a machine's ready time moves.
const KEPT: usize = 8;

/// Tasks with the same estimates on every machine.
pub(super) struct Twins {
    /// Oldest last.
    tasks: Vec<TaskId>,
    offers: Shortlist<KEPT>,
}

impl Twins {
    pub(super) fn oldest(&self) -> TaskId {
        self.tasks[self.tasks.len() - 1]
    }

    pub(super) fn count(&self) -> usize {
        self.tasks.len()
    }

    /// Best first: at least two, if two machines are up.
    pub(super) fn offers(&self) -> &[Offer] {
        self.offers.offers()
    }

    fn reprice(&mut self, plan: &mut Plan, machine: MachineId, ready: Time) {
        let task = self.oldest();
        let was_listed = self.offers.remove(machine);
        // Without a forecast an offer only worsens. With one, a later start may be a safer one.
        if was_listed
            || (plan.has_forecasts()
                && self.offers.admits(Offer::new(ready + plan.estimate(task, machine), machine)))
        {
            self.offers.consider(Offer::new(plan.completion_after(task, machine, ready), machine));
        }
        if self.offers.offers().len() < 2 && !self.offers.is_whole() {
            self.offers = plan.shortlist(task);
        }
    }
}

/// Splits tasks into groups of twins, in order of work within each kind of task.
pub(super) fn twins(view: &View, mut tasks: Vec<TaskId>) -> Vec<Vec<TaskId>> {
    let key = |task: TaskId| (view.has_checkpoint(task), view.demand(task).to_bits());
    tasks.sort_unstable_by_key(|&task| (key(task), Reverse(task)));
    tasks
        .chunk_by(|&a, &b| view.runs_by_speed() && key(a) == key(b))
        .map(<[TaskId]>::to_vec)
        .collect()
}

/// The tasks of a batch that are still to be mapped.
pub(super) struct Unmapped(Vec<Twins>);

impl Unmapped {
    pub(super) fn new(plan: &mut Plan, tasks: Vec<TaskId>) -> Self {
        Self(
            twins(plan, tasks)
                .into_iter()
                .map(|tasks| Twins { offers: plan.shortlist(tasks[0]), tasks })
                .collect(),
        )
    }

    pub(super) fn groups(&self) -> &[Twins] {
        &self.0
    }

    /// Gives the most urgent task its best machine, and returns that offer.
    pub(super) fn assign_next<U: Ord>(
        &mut self,
        plan: &mut Plan,
        urgency: impl Fn(&[Offer]) -> U,
    ) -> Option<Offer> {
        let rank =
            |&group: &usize| (urgency(self.0[group].offers()), Reverse(self.0[group].oldest()));
        let next = (0..self.0.len()).max_by_key(rank)?;
        let offer = self.0[next].offers()[0];
        self.assign(plan, next, offer.machine);
        Some(offer)
    }

    /// Assigns a group's oldest task. If that empties the group, the last one takes its position.
    pub(super) fn assign(&mut self, plan: &mut Plan, group: usize, machine: MachineId) {
        plan.assign(self.0[group].oldest(), machine);
        self.0[group].tasks.pop();
        if self.0[group].tasks.is_empty() {
            self.0.swap_remove(group);
        }
        let ready = plan.ready(machine);
        self.0.iter_mut().for_each(|group| group.reprice(plan, machine, ready));
    }
}
