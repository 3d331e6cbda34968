//! DMECT (Frîncu 2009; the thresholds are our reading): queues are kept oldest first, and a task
//! that has waited too long moves to where it completes earlier.

use super::{Policy, oldest_pending};
use crate::base::units::{MachineId, TaskId, Time};
use crate::simulation::model::{Offer, Plan, View};

pub(crate) struct Dmect {
    /// A task's patience as a multiple of its least estimate; 0 gives DMECT2.
    alpha: f64,
    /// No queued task is younger than this one.
    youngest: Option<TaskId>,
}

impl Dmect {
    pub(crate) fn new(alpha: f64) -> Self {
        Self { alpha, youngest: None }
    }

    /// The last instant at which the task has not yet waited too long.
    fn deadline(&self, view: &View, task: TaskId, since: Time, fastest: MachineId) -> Time {
        let least = match view.runs_by_speed() {
            true => view.estimate(task, fastest),
            false => view
                .up_machines()
                .map(|machine| view.estimate(task, machine))
                .min()
                .unwrap_or_default(),
        };
        since + least.scaled(self.alpha)
    }

    fn watch(&self, plan: &mut Plan, task: TaskId, fastest: MachineId) {
        if let Some((_, since)) = plan.queued_on(task) {
            let deadline = self.deadline(plan, task, since, fastest);
            if deadline >= plan.now() {
                plan.limit_wait(task, deadline + Time::TICK);
            }
        }
    }

    /// Rebuilds all queues oldest first, so that each task finds just the older ones ahead of it.
    fn pass(&mut self, plan: &mut Plan) {
        let mut tasks: Vec<_> = plan.waiting().map(|task| (task, plan.queued_on(task))).collect();
        tasks.sort_unstable();
        self.youngest = tasks.last().map(|last| last.0);
        plan.take_back_queued();
        let fastest = plan.fastest_up();
        let is_patient = |view: &View, task: TaskId, since: Time| {
            view.now() <= self.deadline(view, task, since, fastest)
        };
        let searching: Vec<TaskId> = tasks
            .iter()
            .filter(|(task, queued)| {
                queued.is_none_or(|(_, since)| !is_patient(plan, *task, since))
            })
            .map(|waiting| waiting.0)
            .collect();
        plan.expect_searches(&searching, 1);
        for (task, queued) in tasks {
            let machine = match queued {
                Some((own, since)) if is_patient(plan, task, since) => own,
                Some((own, _)) => {
                    let best = plan.least_offer(task);
                    if best.completion < plan.completion(task, own) { best.machine } else { own }
                }
                None => plan.least_offer(task).machine,
            };
            plan.assign(task, machine);
            self.watch(plan, task, fastest);
        }
    }

    fn place(&mut self, plan: &mut Plan, task: TaskId) {
        let best = if self.youngest < Some(task) {
            self.youngest = Some(task);
            plan.least_offer(task)
        } else {
            let offer = |machine| {
                Offer::new(
                    plan.completion_after(task, machine, plan.ready_for_age(machine, task)),
                    machine,
                )
            };
            plan.up_machines().map(offer).min().expect("a machine is up")
        };
        plan.assign_by_age(task, best.machine);
        let fastest = plan.fastest_up();
        self.watch(plan, task, fastest);
    }
}

impl Policy for Dmect {
    fn decide(&mut self, plan: &mut Plan) {
        if plan.is_pass() && plan.up_count() > 0 {
            self.pass(plan);
        } else {
            let tasks = oldest_pending(plan);
            plan.expect_searches(&tasks, 1);
            tasks.into_iter().for_each(|task| self.place(plan, task));
        }
    }
}
