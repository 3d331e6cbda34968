//! Sufferage where run times are `work / speed`, without pricing every task at every step.
//!
//! Tasks stand in order of work, and only some, the probes, have offers. An offer grows at least as
//! fast as its run time, so two probes bound the sufferage of all tasks between them. Where that
//! bound reaches the greatest sufferage known, a probe is added in the middle.

use std::cmp::Reverse;

use super::greedy::{self, Twins};
use crate::state::{Offer, Plan, View};
use crate::units::{MachineId, TaskId, Time};

/// Covers the rounding of run times.
const MARGIN: Time = Time::from_micros(8);

const KEPT: usize = 16;
const NO_BOUND: Time = Time::from_micros(i64::MIN);

/// A claim to go next: the sufferage, then the age.
type Claim = (Time, Reverse<TaskId>);

/// What every step reads of every probe, kept apart from the rest so that it stays in the cache.
#[derive(Clone, Copy)]
struct Glance {
    claim: Claim,
    /// On the sufferage of the hidden tasks.
    bound: Time,
    demand: f64,
    /// The least offer of a machine that is not listed, and a bit for each that may be.
    floor: Time,
    listed: u128,
}

struct Probe {
    twins: Twins<KEPT>,
    /// The groups of twins up to the next probe.
    hidden: Vec<Vec<TaskId>>,
    /// Its neighbours among the tasks that restore a checkpoint, or among those that do not.
    previous: Option<usize>,
    next: Option<usize>,
}

/// In no order. The first and the last task of each kind are probes.
struct Probes {
    probes: Vec<Probe>,
    glances: Vec<Glance>,
    top_speed: f64,
}

fn bit(machine: MachineId) -> u128 {
    1 << (machine.index() % 128)
}

/// The second-best offer lies under a convex function of work and the best over a concave one,
/// so their difference is greatest at an end.
fn bound_between(low: &Twins<KEPT>, high: &Twins<KEPT>, view: &View, top_speed: f64) -> Time {
    let more = view.demand(high.oldest()) - view.demand(low.oldest());
    let longer = |offer: &Offer| Time::nearest(more / view.speed(offer.machine));
    let least_longer = Time::nearest(more / top_speed);
    let mut best_at_high = high.offers()[0].completion;
    if !view.has_straight_prices() {
        best_at_high = low.offers.floor() + least_longer;
        for offer in low.offers() {
            if offer.completion + least_longer >= best_at_high {
                break;
            }
            best_at_high = best_at_high.min(offer.completion + longer(offer));
        }
    }
    let second_at_low = high.offers()[..2]
        .iter()
        .map(|offer| offer.completion - longer(offer))
        .fold(Time::ZERO, Time::max);
    (high.offers()[1].completion - best_at_high).max(second_at_low - low.offers()[0].completion)
        + MARGIN
}

impl Glance {
    /// With a bound that is yet to be worked out.
    fn of(twins: &Twins<KEPT>, view: &View) -> Self {
        Self {
            claim: (twins.sufferage(), Reverse(twins.oldest())),
            bound: Time::NEVER,
            demand: view.demand(twins.oldest()),
            floor: twins.offers.floor(),
            listed: twins.offers().iter().fold(0, |bits, offer| bits | bit(offer.machine)),
        }
    }
}

impl Probes {
    fn link(&mut self, previous: Option<usize>, next: Option<usize>) {
        if let Some(previous) = previous {
            (self.probes[previous].next, self.glances[previous].bound) = (next, Time::NEVER);
        }
        if let Some(next) = next {
            self.probes[next].previous = previous;
        }
    }

    /// Makes a probe of the first of `groups`, with the others hidden behind it.
    fn add(
        &mut self,
        plan: &mut Plan,
        mut groups: Vec<Vec<TaskId>>,
        previous: Option<usize>,
        next: Option<usize>,
    ) {
        if groups.is_empty() {
            return;
        }
        let (twins, at) = (Twins::new(plan, groups.remove(0)), self.probes.len());
        self.glances.push(Glance::of(&twins, plan));
        self.probes.push(Probe { twins, hidden: groups, previous, next });
        self.link(previous, Some(at));
        self.link(Some(at), next);
        self.keep_last(plan, at);
    }

    fn keep_last(&mut self, plan: &mut Plan, at: usize) {
        if self.probes[at].next.is_none()
            && let Some(last) = self.probes[at].hidden.pop()
        {
            self.add(plan, vec![last], Some(at), None);
        }
    }

    /// Hides a probe's tasks again. The last probe takes its position.
    fn remove(&mut self, plan: &mut Plan, at: usize) {
        let Probe { twins, hidden, previous, next } = &mut self.probes[at];
        let (previous, next, mut groups) = (*previous, *next, std::mem::take(hidden));
        if !twins.tasks.is_empty() {
            groups.insert(0, std::mem::take(&mut twins.tasks));
        }
        self.link(previous, next);
        match previous {
            Some(previous) => {
                self.probes[previous].hidden.append(&mut groups);
                self.keep_last(plan, previous);
            }
            None => self.add(plan, groups, None, next),
        }
        self.probes.swap_remove(at);
        self.glances.swap_remove(at);
        if let Some(&Probe { previous, next, .. }) = self.probes.get(at) {
            previous.into_iter().for_each(|previous| self.probes[previous].next = Some(at));
            next.into_iter().for_each(|next| self.probes[next].previous = Some(at));
        }
    }

    /// The probe with the best claim of all tasks. Probes are added until no hidden task can match it.
    fn winner(&mut self, plan: &mut Plan) -> Option<usize> {
        let (mut best, mut at) =
            ((0..self.glances.len()).max_by_key(|&at| self.glances[at].claim)?, 0);
        while let Some(passed) =
            self.glances[at..].iter().position(|glance| glance.bound >= self.glances[best].claim.0)
        {
            at += passed;
            let Probe { twins, hidden, next, .. } = &self.probes[at];
            if self.glances[at].bound == Time::NEVER {
                let next = next.filter(|_| !hidden.is_empty());
                self.glances[at].bound = next.map_or(NO_BOUND, |next| {
                    bound_between(twins, &self.probes[next].twins, plan, self.top_speed)
                        .min(Time::NEVER - Time::TICK)
                });
            } else {
                let (middle, next) = (hidden.len() / 2, *next);
                let groups = self.probes[at].hidden.split_off(middle);
                self.add(plan, groups, Some(at), next);
                best = std::cmp::max_by_key(best, self.glances.len() - 1, |&at| {
                    self.glances[at].claim
                });
            }
        }
        Some(best)
    }

    fn assign(&mut self, plan: &mut Plan, winner: usize) {
        let twins = &mut self.probes[winner].twins;
        let machine = twins.offers()[0].machine;
        plan.assign(twins.oldest(), machine);
        twins.tasks.pop();
        let (ready, pace, mut spent) =
            (plan.ready(machine), 0.999_999 / plan.speed(machine), Vec::new());
        for at in 0..self.glances.len() {
            let Glance { listed, demand, floor, .. } = self.glances[at];
            if listed & bit(machine) == 0 && ready + Time::nearest(demand * pace) > floor {
                continue;
            }
            let Probe { twins, previous, .. } = &mut self.probes[at];
            if twins.tasks.is_empty() || twins.reprice(plan, machine, ready) {
                if twins.tasks.is_empty() || twins.is_spent() {
                    spent.push(at);
                    continue;
                }
                self.glances[at] = Glance::of(twins, plan);
                previous.iter().for_each(|&previous| self.glances[previous].bound = Time::NEVER);
            }
        }
        // Few of these are needed again. From the back, so that none moves before its turn.
        spent.into_iter().rev().for_each(|at| self.remove(plan, at));
    }
}

/// At least two machines must be up.
pub(super) fn map_by_sufferage(plan: &mut Plan, tasks: Vec<TaskId>) {
    if tasks.is_empty() {
        return;
    }
    let fastest = plan.fastest_up();
    let top_speed = plan.speed(fastest);
    if !plan.has_forecasts() && plan.up_machines().all(|machine| plan.speed(machine) == top_speed) {
        // Every task has the same sufferage, so the oldest goes first.
        return tasks.into_iter().for_each(|task| {
            let machine = plan.least_offer(task).machine;
            plan.assign(task, machine)
        });
    }
    plan.expect_searches(&tasks, 32);
    let (restoring, fresh) =
        greedy::twins(plan, tasks).into_iter().partition(|twins| plan.has_checkpoint(twins[0]));
    let mut probes = Probes { probes: Vec::new(), glances: Vec::new(), top_speed };
    [fresh, restoring].into_iter().for_each(|groups| probes.add(plan, groups, None, None));
    while let Some(winner) = probes.winner(plan) {
        probes.assign(plan, winner);
    }
}
