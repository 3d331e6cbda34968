//! Two heuristics for tasks that share inputs. Both were made for sites with one store; here each host has its own.

use std::cmp::Reverse;

use super::{Policy, batch, oldest_pending};
use crate::base::checked::Small;
use crate::base::units::{MachineId, TaskId, Time};
use crate::simulation::model::View;
use crate::simulation::plan::Plan;
use crate::simulation::search::Offer;

/// XSufferage (Casanova et al. 2000): first the task that would suffer most at its second-best site.
pub(crate) struct XSufferage;

/// A task's offer from each machine that is up; the best of them, and the best from any other site.
struct Offers {
    task: TaskId,
    all: Vec<Offer>,
    best: Offer,
    elsewhere: Option<Offer>,
}

impl Offers {
    fn rank(&mut self, view: &View) {
        self.best = self.all.iter().copied().min().unwrap_or(self.best);
        let site = view.site(self.best.machine);
        self.elsewhere =
            self.all.iter().copied().filter(|own| view.site(own.machine) != site).min();
    }

    fn sufferage(&self) -> Time {
        self.elsewhere.map_or(Time::ZERO, |other| other.completion - self.best.completion)
    }
}

impl Policy for XSufferage {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = batch(plan);
        if tasks.is_empty() {
            return;
        }
        let machines: Vec<MachineId> = plan.up_machines().collect();
        if tasks.len().saturating_mul(machines.len()) > crate::base::limits::PRICES {
            return plan.fail(format_args!(
                "{} tasks on {} machines are too many pairs for it",
                tasks.len(),
                machines.len()
            ));
        }
        let offer =
            |view: &View, task, machine| Offer::new(view.completion(task, machine), machine);
        let offers_for = |task| {
            let all: Vec<Offer> =
                machines.iter().map(|&machine| offer(plan, task, machine)).collect();
            let mut offers = Offers { task, best: all[0], elsewhere: None, all };
            offers.rank(plan);
            offers
        };
        let mut unmapped: Vec<Offers> = tasks.into_iter().map(offers_for).collect();
        while let Some(next) = (0..unmapped.len())
            .max_by_key(|&own| (unmapped[own].sufferage(), Reverse(unmapped[own].task)))
        {
            let Offers { task, best: Offer { machine, .. }, .. } = unmapped.swap_remove(next);
            plan.assign(task, machine);
            let column = machines.partition_point(|&other| other < machine);
            for own in &mut unmapped {
                let new = offer(plan, own.task, machine);
                let old = std::mem::replace(&mut own.all[column], new);
                if old == own.best || own.elsewhere.is_none_or(|other| old == other || new < other)
                {
                    own.rank(plan);
                }
            }
        }
    }
}

/// Storage Affinity (Santos-Neto et al. 2004; our reading): an idle machine takes the task of whose
/// inputs it keeps the most bytes. With none pending, it copies a running one. It uses no estimate.
pub(crate) struct StorageAffinity {
    /// How many of a task may run at once.
    pub(crate) copies: Small,
}

/// Pairs in which the machine keeps some of the task's inputs, the most bytes first.
fn by_affinity(view: &View, tasks: &[TaskId], idle: &[MachineId]) -> Vec<(TaskId, MachineId)> {
    let pairs = idle.iter().enumerate().flat_map(|(rank, &machine)| {
        tasks
            .iter()
            .map(move |&task| (Reverse(view.cached_bytes(task, machine).to_bits()), task, rank))
    });
    let mut pairs: Vec<_> = pairs.filter(|pair| pair.0.0 > 0).collect();
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, task, rank)| (task, idle[rank])).collect()
}

impl Policy for StorageAffinity {
    fn decide(&mut self, plan: &mut Plan) {
        let mut idle: Vec<MachineId> =
            plan.machines().filter(|&machine| plan.is_idle(machine)).collect();
        if idle.is_empty() {
            return;
        }
        idle.sort_by_cached_key(|&machine| plan.stretch(machine).to_bits());
        let pending = oldest_pending(plan);
        for (task, machine) in by_affinity(plan, &pending, &idle) {
            if plan.queued_on(task).is_none() && plan.is_idle(machine) {
                plan.assign(task, machine);
            }
        }
        idle.retain(|&machine| plan.is_idle(machine));
        for (task, &machine) in oldest_pending(plan).into_iter().zip(&idle) {
            plan.assign(task, machine);
        }
        idle.retain(|&machine| plan.is_idle(machine));
        plan.start_queued();
        let firsts = plan.machines().filter_map(|machine| {
            plan.running(machine).filter(|own| plan.running_on(own.task).next() == Some(machine))
        });
        let mut pairs = by_affinity(plan, &Vec::from_iter(firsts.map(|own| own.task)), &idle);
        // No task gets a further copy before those that could have one have as many.
        for count in 1..self.copies.0 {
            for &(task, machine) in &pairs {
                if plan.running_on(task).count() == count
                    && plan.is_idle(machine)
                    && !plan.runs_beside(task, machine)
                {
                    plan.copy(task, machine);
                }
            }
            pairs.retain(|pair| plan.is_idle(pair.1) && plan.running_on(pair.0).count() > count);
        }
    }
}
