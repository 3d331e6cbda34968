//! Policies that place each task once, in order of arrival (Maheswaran et al. 1999).

use super::{Policy, oldest_pending};
use crate::base::units::{MachineId, TaskId, Time};
use crate::simulation::model::View;
use crate::simulation::plan::Plan;
use crate::simulation::search::Offer;

#[derive(Clone, Copy)]
pub(crate) enum Immediate {
    /// The machine that is free first.
    Olb,
    /// The least run time.
    Met,
    /// The least completion time.
    Mct,
    /// `Mct` among this percentage of the machines, those with the least run times.
    Kpb { percent: f64 },
    /// `Met` from when the least ready time over the greatest exceeds `high`, until it is under `low`.
    Switching { low: f64, high: f64, is_met: bool },
}

impl Policy for Immediate {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = oldest_pending(plan);
        if matches!(self, Self::Mct | Self::Switching { .. }) {
            plan.expect_searches(&tasks, 1);
        }
        for task in tasks {
            let machine = self.choose(plan, task);
            plan.assign(task, machine);
        }
    }
}

impl Immediate {
    fn choose(&mut self, plan: &mut Plan, task: TaskId) -> MachineId {
        let best = match self {
            Self::Olb => plan
                .up_machines()
                .map(|machine| {
                    Offer::new(plan.ready(machine) + plan.typical_waste(machine), machine)
                })
                .min(),
            Self::Met => run_times(plan, task).min(),
            Self::Mct => plan.best_offer(task),
            Self::Kpb { percent } => {
                let mut offers: Vec<Offer> = run_times(plan, task).collect();
                let count = ((offers.len() as f64 * *percent / 100.0) as usize).max(1);
                offers.select_nth_unstable(count - 1);
                offers[..count]
                    .iter()
                    .map(|offer| Offer::new(plan.completion(task, offer.machine), offer.machine))
                    .min()
            }
            Self::Switching { low, high, is_met } => {
                let balance = balance(plan);
                *is_met = if *is_met { balance >= *low } else { balance > *high };
                return if *is_met { Self::Met } else { Self::Mct }.choose(plan, task);
            }
        };
        best.expect("a machine is up").machine
    }
}

/// What each machine would offer if it were free.
fn run_times(view: &View, task: TaskId) -> impl Iterator<Item = Offer> {
    view.up_machines()
        .map(move |machine| Offer::new(view.completion_after(task, machine, Time::ZERO), machine))
}

/// The least ready time over the greatest; 0 while any machine is idle.
fn balance(view: &View) -> f64 {
    let ready = view.up_machines().map(|machine| view.ready(machine));
    let (least, greatest) = ready.fold((Time::NEVER, Time::TICK), |(least, greatest), ready| {
        (least.min(ready), greatest.max(ready))
    });
    least.as_f64() / greatest.as_f64()
}
