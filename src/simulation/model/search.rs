//! Finds the machines on which a task completes soonest, without pricing every one.
//!
//! Machines are the leaves of a tree, in order of speed. Each node knows their greatest speed and
//! the earliest that any of them would complete a task of some small demand, and those two bound
//! all their offers for any larger one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::offer::{Offer, Shortlist};
use super::view::View;
use crate::base::units::{MachineId, TaskId, Time};

/// What the rounding of run times can take off a bound.
const ROUNDING: Time = Time::from_micros(4);

/// It is built on first use, so policies without estimates pay nothing for it.
#[derive(Clone, Default)]
pub(super) struct ReadyIndex {
    /// Node `n` has the children `2n` and `2n + 1`; the second half holds the leaves.
    nodes: Vec<Node>,
    leaf_of: Vec<u32>,
    /// For no demand at all: when machines are free. It lasts from one decision to the next.
    free: Earliest,
    stale: Vec<MachineId>,
    is_stale: Vec<bool>,
    /// For the batch that is being mapped, by rising demand. They count expected waste, and so bound far better.
    bands: Vec<Band>,
    /// The machines that have changed since the bands were chosen.
    changes: Vec<MachineId>,
    /// The machines that the latest search priced.
    priced: Vec<MachineId>,
}

#[derive(Clone, Copy)]
struct Node {
    /// Just under 1 over the greatest speed.
    pace: f64,
    lowest: MachineId,
    has_one_speed: bool,
}

/// For each node; `NEVER` stands for machines that are down.
#[derive(Clone, Default)]
struct Earliest(Vec<Time>);

#[derive(Clone, Default)]
struct Band {
    demand: f64,
    earliest: Earliest,
    /// By machine, whether its time counts the waste. Most are never near the best, and need no price.
    is_priced: Vec<bool>,
    changes_seen: usize,
}

impl Earliest {
    fn set(&mut self, leaf: u32, mut time: Time) {
        let mut node = leaf as usize;
        while node > 0 && self.0[node] != time {
            self.0[node] = time;
            time = time.min(self.0[node ^ 1]);
            node /= 2;
        }
    }
}

impl ReadyIndex {
    pub(super) fn mark_stale(&mut self, machine: MachineId) {
        if let Some(flag @ false) = self.is_stale.get_mut(machine.index()) {
            *flag = true;
            self.stale.push(machine);
        }
        if !self.bands.is_empty() {
            self.changes.push(machine);
        }
    }

    pub(super) fn drop_bands(&mut self) {
        self.bands.clear();
        self.changes.clear();
    }

    fn new(speeds: &[f64]) -> Self {
        let mut order: Vec<MachineId> = (0..speeds.len()).map(MachineId::new).collect();
        order.sort_by(|a, b| speeds[b.index()].total_cmp(&speeds[a.index()]));
        let leaves = speeds.len().next_power_of_two();
        let pace = |machine: MachineId| (1.0 - 1e-14) / speeds[machine.index()];
        let padding = Node {
            pace: pace(order[order.len() - 1]),
            lowest: Offer::NONE.machine,
            has_one_speed: true,
        };
        let (mut nodes, mut leaf_of) = (vec![padding; 2 * leaves], vec![0; speeds.len()]);
        for (leaf, &machine) in (leaves..).zip(&order) {
            nodes[leaf] = Node { pace: pace(machine), lowest: machine, has_one_speed: true };
            leaf_of[machine.index()] = leaf as u32;
        }
        for node in (1..leaves).rev() {
            let (left, right) = (nodes[2 * node], nodes[2 * node + 1]);
            let speed = |node: Node| speeds.get(node.lowest.index());
            let has_one_speed = left.has_one_speed
                && right.has_one_speed
                && speed(right).is_none_or(|right| speed(left) == Some(right));
            nodes[node] =
                Node { pace: left.pace, lowest: left.lowest.min(right.lowest), has_one_speed };
        }
        Self {
            free: Earliest(vec![Time::NEVER; nodes.len()]),
            nodes,
            leaf_of,
            stale: order,
            is_stale: vec![true; speeds.len()],
            ..Self::default()
        }
    }
}

struct Search<'a, const N: usize> {
    view: &'a View,
    task: TaskId,
    demand: f64,
    earliest: &'a [Time],
    base: f64,
    list: Shortlist<N>,
    priced: Vec<MachineId>,
}

impl<const N: usize> Search<'_, N> {
    #[inline(always)]
    fn bound(&self, node: usize) -> Offer {
        let (earliest, Node { pace, lowest, has_one_speed }) =
            (self.earliest[node], self.view.index.nodes[node]);
        if earliest == Time::NEVER {
            return Offer::NONE;
        }
        // Machines of one speed often tie, and only an exact bound tells those apart.
        let more = if has_one_speed && 2 * node < self.earliest.len() {
            Time::nearest(self.demand / self.view.speed(lowest))
                - Time::nearest(self.base / self.view.speed(lowest))
        } else {
            Time::nearest((self.demand - self.base) * pace) - ROUNDING
        };
        Offer::new((earliest - self.view.now).max(Time::ZERO) + more, lowest)
    }

    /// For a long list, which a walk from left to right would fill with poor offers first.
    fn take_best_first(&mut self) {
        // A bound and its node as one number, which compares without a branch.
        let key = |search: &Self, node: usize| {
            let Offer { completion, machine } = search.bound(node);
            i128::from(completion.as_micros()) << 64
                | (machine.index() as i128) << 32
                | node as i128
        };
        let bound = |key: i128| {
            Offer::new(
                Time::from_micros((key >> 64) as i64),
                MachineId::new((key >> 32) as u32 as usize),
            )
        };
        let mut frontier = BinaryHeap::with_capacity(16 * N);
        frontier.push(Reverse(key(self, 1)));
        while let Some(Reverse(mut least)) =
            frontier.pop().filter(|top| self.list.admits(bound(top.0)))
        {
            while let node = least as u32 as usize
                && 2 * node < self.earliest.len()
                && self.list.admits(bound(least))
            {
                let (left, right) = (key(self, 2 * node), key(self, 2 * node + 1));
                if self.list.admits(bound(left.max(right))) {
                    frontier.push(Reverse(left.max(right)));
                }
                least = left.min(right);
            }
            self.descend(least as u32 as usize, bound(least));
        }
    }

    fn descend(&mut self, node: usize, bound: Offer) {
        if !self.list.admits(bound) {
            return;
        }
        if 2 * node >= self.earliest.len() {
            self.priced.push(bound.machine);
            let completion = self.view.completion(self.task, bound.machine);
            self.list.consider(Offer::new(completion, bound.machine));
            return;
        }
        let (left, right) =
            ((self.bound(2 * node), 2 * node), (self.bound(2 * node + 1), 2 * node + 1));
        let (first, second) = if left <= right { (left, right) } else { (right, left) };
        self.descend(first.1, first.0);
        self.descend(second.1, second.0);
    }
}

impl View {
    pub(super) fn shortlist<const N: usize>(&mut self, task: TaskId) -> Shortlist<N> {
        let (mut list, demand) = (Shortlist::new(), self.demand(task));
        if let Some(matrix) = &self.run_times.matrix {
            for (machine, time) in self.machines().zip(matrix.row(task.index())) {
                let bound = self.ready(machine) + time.scaled(demand);
                if list.admits(Offer::new(bound, machine)) && self.is_up(machine) {
                    list.consider(Offer::new(self.completion(task, machine), machine));
                }
            }
            return list;
        }
        let band = self.index.bands.partition_point(|band| band.demand <= demand).checked_sub(1);
        match band {
            Some(band) => self.refresh_band(band),
            None => self.refresh_index(),
        }
        let mut priced = std::mem::take(&mut self.index.priced);
        priced.clear();
        let (earliest, base) = band
            .map(|band| &self.index.bands[band])
            .map_or((&self.index.free, 0.0), |band| (&band.earliest, band.demand));
        let mut search =
            Search { view: self, task, demand, earliest: &earliest.0, base, list, priced };
        if N > 8 {
            search.take_best_first()
        } else {
            search.descend(1, search.bound(1))
        }
        let Search { list, priced, .. } = search;
        if let Some(band) = band {
            self.tighten_band(band, &priced);
        }
        self.index.priced = priced;
        list
    }

    /// Prepares for about so many searches for each of `tasks` in this decision.
    pub(super) fn expect_searches(&mut self, tasks: &[TaskId], each: usize) {
        // A band costs a price for every machine, and another for every assignment.
        let count = ((self.counts.up.min(tasks.len()) * each).isqrt() / 3)
            .min(tasks.len() * each / 32)
            .min((1 << 23) / self.machines.len());
        if count < 2 || !self.runs_by_speed() || (each == 1 && !self.has_forecasts()) {
            return;
        }
        self.refresh_index();
        self.index.drop_bands();
        let mut demands: Vec<f64> = tasks.iter().map(|&task| self.demand(task)).collect();
        demands.sort_unstable_by(f64::total_cmp);
        // A search costs as much as its band is wide, which makes the square root the best measure to share out.
        let widths = || demands.windows(2).map(|pair| (pair[1] - pair[0]).sqrt());
        let (share, mut left) = (widths().sum::<f64>() / count as f64, 0.0);
        for (&demand, width) in demands.iter().zip([0.0].into_iter().chain(widths())) {
            left -= width;
            if left < 0.0 || self.index.bands.is_empty() {
                self.index.bands.push(Band { demand, ..Band::default() });
                left = share;
            }
        }
    }

    fn refresh_band(&mut self, number: usize) {
        let mut band = std::mem::take(&mut self.index.bands[number]);
        let (index, earliest) = (&self.index, &mut band.earliest);
        let time = |machine| {
            if self.is_up(machine) {
                let run = self.run_of_demand(band.demand, machine);
                (self.now + self.ready(machine) + run).min(Time::NEVER - Time::TICK)
            } else {
                Time::NEVER
            }
        };
        if earliest.0.is_empty() || index.changes.len() - band.changes_seen > self.machines.len() {
            earliest.0.resize(index.nodes.len(), Time::NEVER);
            self.machines().for_each(|machine| {
                earliest.0[index.leaf_of[machine.index()] as usize] = time(machine)
            });
            (1..index.nodes.len() / 2).rev().for_each(|node| {
                earliest.0[node] = earliest.0[2 * node].min(earliest.0[2 * node + 1])
            });
            band.is_priced = vec![!self.has_forecasts(); self.machines.len()];
        } else {
            for &machine in &index.changes[band.changes_seen..] {
                earliest.set(index.leaf_of[machine.index()], time(machine));
                band.is_priced[machine.index()] = !self.has_forecasts();
            }
        }
        band.changes_seen = index.changes.len();
        self.index.bands[number] = band;
    }

    fn tighten_band(&mut self, band: usize, machines: &[MachineId]) {
        for &machine in machines {
            if !std::mem::replace(&mut self.index.bands[band].is_priced[machine.index()], true) {
                let completion = self.completion_of_demand(self.index.bands[band].demand, machine);
                let time = (self.now + completion).min(Time::NEVER - Time::TICK);
                self.index.bands[band].earliest.set(self.index.leaf_of[machine.index()], time);
            }
        }
    }

    pub(super) fn fastest_up(&mut self) -> MachineId {
        self.refresh_index();
        let (free, mut node) = (&self.index.free.0, 1);
        while 2 * node < free.len() {
            node = 2 * node + usize::from(free[2 * node] == Time::NEVER);
        }
        self.index.nodes[node].lowest
    }

    fn refresh_index(&mut self) {
        if self.index.nodes.is_empty() {
            self.index = ReadyIndex::new(&self.run_times.speeds);
        }
        while let Some(machine) = self.index.stale.pop() {
            let state = &self.machines[machine.index()];
            let busy_until =
                if state.is_busy { state.expected_end } else { self.now } + state.queued_time;
            self.index.is_stale[machine.index()] = false;
            self.index.free.set(
                self.index.leaf_of[machine.index()],
                if state.up_since().is_some() {
                    busy_until.min(Time::NEVER - Time::TICK)
                } else {
                    Time::NEVER
                },
            );
        }
    }
}
