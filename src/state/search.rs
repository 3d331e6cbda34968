//! Finds the machines on which a task completes soonest, without pricing every one.

use super::view::View;
use crate::units::{MachineId, TaskId, Time};

/// A machine and the time from now at which it would complete a task. Offers sort best first,
/// and equal ones by machine number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Offer {
    /// As [`View::completion`] gives it.
    pub completion: Time,
    /// The machine.
    pub machine: MachineId,
}

impl Offer {
    const NONE: Self = Self { completion: Time::NEVER, machine: MachineId::new(u32::MAX as usize) };

    pub(crate) fn new(completion: Time, machine: MachineId) -> Self {
        Self { completion, machine }
    }
}

/// Up to `N` offers, best first. No machine outside the list offers better than `bar`.
#[derive(Clone)]
pub(crate) struct Shortlist<const N: usize> {
    offers: [Offer; N],
    len: usize,
    bar: Offer,
}

impl<const N: usize> Shortlist<N> {
    fn new() -> Self {
        Self { offers: [Offer::NONE; N], len: 0, bar: Offer::NONE }
    }

    pub(crate) fn offers(&self) -> &[Offer] {
        &self.offers[..self.len]
    }

    /// Whether every machine that is up is on the list.
    pub(crate) fn is_whole(&self) -> bool {
        self.bar == Offer::NONE
    }

    pub(crate) fn admits(&self, offer: Offer) -> bool {
        offer < self.bar
    }

    pub(crate) fn consider(&mut self, offer: Offer) {
        if !self.admits(offer) {
            return;
        }
        let mut at = self.len.min(N - 1);
        self.len = at + 1;
        while at > 0 && offer < self.offers[at - 1] {
            self.offers[at] = self.offers[at - 1];
            at -= 1;
        }
        self.offers[at] = offer;
        if self.len == N {
            self.bar = self.offers[N - 1];
        }
    }

    /// Returns whether the machine was on the list.
    pub(crate) fn remove(&mut self, machine: MachineId) -> bool {
        let Some(at) = self.offers().iter().position(|offer| offer.machine == machine) else {
            return false;
        };
        self.offers.copy_within(at + 1.., at);
        self.len -= 1;
        true
    }
}

/// A tree over the machines in order of speed. Each node knows the earliest that any machine under
/// it is free, and their greatest speed, which together bound all their offers from below.
/// It is built on first use, so policies without estimates pay nothing for it.
#[derive(Clone, Default)]
pub(super) struct ReadyIndex {
    /// Node `n` has the children `2n` and `2n + 1`; the second half holds the leaves.
    nodes: Vec<Node>,
    leaf_of: Vec<u32>,
    stale: Vec<MachineId>,
    is_stale: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Node {
    free: Time,
    speed: f64,
    lowest: MachineId,
}

impl ReadyIndex {
    pub(super) fn mark_stale(&mut self, machine: MachineId) {
        if let Some(flag @ false) = self.is_stale.get_mut(machine.index()) {
            *flag = true;
            self.stale.push(machine);
        }
    }

    fn new(speeds: &[f64]) -> Self {
        let mut order: Vec<MachineId> = (0..speeds.len()).map(MachineId::new).collect();
        order.sort_by(|a, b| speeds[b.index()].total_cmp(&speeds[a.index()]));
        let leaves = speeds.len().next_power_of_two();
        let mut nodes =
            vec![
                Node { free: Time::NEVER, speed: f64::MIN_POSITIVE, lowest: Offer::NONE.machine };
                2 * leaves
            ];
        let mut leaf_of = vec![0; speeds.len()];
        for (leaf, &machine) in (leaves..).zip(&order) {
            nodes[leaf] =
                Node { free: Time::NEVER, speed: speeds[machine.index()], lowest: machine };
            leaf_of[machine.index()] = leaf as u32;
        }
        for node in (1..leaves).rev() {
            nodes[node] = Node {
                lowest: nodes[2 * node].lowest.min(nodes[2 * node + 1].lowest),
                ..nodes[2 * node]
            };
        }
        Self { nodes, leaf_of, stale: order, is_stale: vec![true; speeds.len()] }
    }

    fn set_free(&mut self, machine: MachineId, mut free: Time) {
        let mut node = self.leaf_of[machine.index()] as usize;
        while node > 0 && self.nodes[node].free != free {
            self.nodes[node].free = free;
            free = free.min(self.nodes[node ^ 1].free);
            node /= 2;
        }
    }
}

impl View {
    pub(super) fn shortlist<const N: usize>(&mut self, task: TaskId) -> Shortlist<N> {
        let mut list = Shortlist::new();
        if self.runs_by_speed() {
            self.refresh_index();
            self.descend(1, self.bound(1, task), task, &mut list);
        } else {
            self.up_machines().for_each(|machine| {
                list.consider(Offer::new(self.completion(task, machine), machine))
            });
        }
        list
    }

    pub(super) fn fastest_up(&mut self) -> MachineId {
        self.refresh_index();
        let (nodes, mut node) = (&self.index.nodes, 1);
        while 2 * node < nodes.len() {
            node = 2 * node + usize::from(nodes[2 * node].free == Time::NEVER);
        }
        nodes[node].lowest
    }

    fn refresh_index(&mut self) {
        if self.index.nodes.is_empty() {
            self.index = ReadyIndex::new(&self.run_times.speeds);
        }
        while let Some(machine) = self.index.stale.pop() {
            let state = &self.machines[machine.index()];
            let busy_until =
                state.running.map_or(self.now, |running| running.expected_end) + state.queued_time;
            // `NEVER` stands for a machine that is down.
            let free = if state.up_since.is_some() {
                busy_until.min(Time::NEVER - Time::TICK)
            } else {
                Time::NEVER
            };
            self.index.is_stale[machine.index()] = false;
            self.index.set_free(machine, free);
        }
    }

    fn bound(&self, node: usize, task: TaskId) -> Offer {
        match self.index.nodes[node] {
            Node { free: Time::NEVER, .. } => Offer::NONE,
            Node { free, speed, lowest } => Offer::new(
                (free - self.now).max(Time::ZERO) + Time::nearest(self.demand(task) / speed),
                lowest,
            ),
        }
    }

    fn descend<const N: usize>(
        &self,
        node: usize,
        bound: Offer,
        task: TaskId,
        list: &mut Shortlist<N>,
    ) {
        if !list.admits(bound) {
            return;
        }
        if 2 * node >= self.index.nodes.len() {
            return list.consider(Offer::new(self.completion(task, bound.machine), bound.machine));
        }
        let (left, right) = (
            (self.bound(2 * node, task), 2 * node),
            (self.bound(2 * node + 1, task), 2 * node + 1),
        );
        let (first, second) = if left <= right { (left, right) } else { (right, left) };
        self.descend(first.1, first.0, task, list);
        self.descend(second.1, second.0, task, list);
    }
}
