//! The loop that the batch heuristics share: assign the most urgent task to its best machine, and repeat.

use std::cmp::Reverse;

use crate::state::{Offer, Plan, Shortlist, View};
use crate::units::{MachineId, TaskId, Time};

/// Offers kept for each task, so that few need a new search when a machine's ready time moves.
const KEPT: usize = 8;

/// Tasks with the same estimates on every machine.
struct Twins {
    /// Oldest last.
    tasks: Vec<TaskId>,
    offers: Shortlist<KEPT>,
}

impl Twins {
    fn oldest(&self) -> TaskId {
        self.tasks[self.tasks.len() - 1]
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

/// Maps all `tasks`. `urgency` is given a task's offers, best first: at least two, if two machines are up.
pub(super) fn map_by<U: Ord>(plan: &mut Plan, tasks: Vec<TaskId>, urgency: impl Fn(&[Offer]) -> U) {
    if let [task] = *tasks {
        let machine = plan.least_offer(task).machine;
        return plan.assign(task, machine);
    }
    let mut groups: Vec<Twins> = twins(plan, tasks)
        .into_iter()
        .map(|tasks| Twins { offers: plan.shortlist(tasks[0]), tasks })
        .collect();
    while let Some(next) = (0..groups.len()).max_by_key(|&group| {
        (urgency(groups[group].offers.offers()), Reverse(groups[group].oldest()))
    }) {
        let machine = groups[next].offers.offers()[0].machine;
        plan.assign(groups[next].oldest(), machine);
        groups[next].tasks.pop();
        if groups[next].tasks.is_empty() {
            groups.swap_remove(next);
        }
        let ready = plan.ready(machine);
        groups.iter_mut().for_each(|group| group.reprice(plan, machine, ready));
    }
}
