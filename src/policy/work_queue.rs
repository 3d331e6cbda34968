//! The work queue: the head of the pending list goes to the first idle machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Policy;
use crate::state::{Plan, View};
use crate::units::MachineId;

#[derive(Default)]
pub(crate) struct WorkQueue {
    idle: IdleMachines,
}

impl Policy for WorkQueue {
    fn decide(&mut self, plan: &mut Plan) {
        self.idle.update(plan);
        while plan.pending_count() > 0
            && let Some(machine) = self.idle.take(plan)
        {
            let head = plan.pending().next().expect("a task is pending");
            plan.assign(head, machine);
        }
    }
}

/// The idle machines, safest first and then by number.
#[derive(Default)]
pub(super) struct IdleMachines {
    /// An entry counts only while it matches `ranks` and the machine is idle.
    heap: BinaryHeap<Reverse<(u64, MachineId)>>,
    ranks: Vec<Option<u64>>,
}

impl IdleMachines {
    /// To be called at every decision.
    pub(super) fn update(&mut self, view: &View) {
        if self.ranks.is_empty() || view.forecast_is_new() {
            self.heap.clear();
            self.ranks = vec![None; view.machines().len()];
            view.machines().for_each(|machine| self.list(view, machine));
        } else {
            view.changed_machines().iter().for_each(|&machine| self.list(view, machine));
        }
    }

    fn list(&mut self, view: &View, machine: MachineId) {
        if view.is_idle(machine) {
            // Positive floats sort as their bits do.
            let rank = view.stretch(machine).to_bits();
            if self.ranks[machine.index()].replace(rank) != Some(rank) {
                self.heap.push(Reverse((rank, machine)));
            }
        }
    }

    /// The best idle machine, which the caller must give a task.
    pub(super) fn take(&mut self, view: &View) -> Option<MachineId> {
        while let Some(Reverse((rank, machine))) = self.heap.pop() {
            if self.ranks[machine.index()].take_if(|listed| *listed == rank).is_some()
                && view.is_idle(machine)
            {
                return Some(machine);
            }
        }
        None
    }
}
