//! Sufferage where run times are `work / speed`, without pricing every task at every step.
//!
//! Tasks stand in order of work, and only some, the probes, have offers. An offer grows at least as
//! fast as its run time, so two probes bound the sufferage of all tasks between them. Where that
//! bound reaches the greatest sufferage known, a probe is added in the middle.

use std::cmp::Reverse;

use super::greedy::{self, Twins};
use crate::state::{Offer, Plan, View};
use crate::units::{TaskId, Time};

/// Covers the rounding of run times.
const MARGIN: Time = Time::from_micros(8);

struct Probe {
    twins: Box<Twins<16>>,
    /// The groups of twins up to the next probe, and a bound on their sufferage unless it is out of date.
    hidden: Vec<Vec<TaskId>>,
    bound: Option<Time>,
}

/// Tasks that all restore a checkpoint, or none of which does. The first and the last are probes.
struct Line(Vec<Probe>);

/// A probe's claim to go next: its sufferage, then its age.
type Claim = (Time, Reverse<TaskId>);

impl Probe {
    fn new(plan: &mut Plan, tasks: Vec<TaskId>, hidden: Vec<Vec<TaskId>>) -> Self {
        Self { twins: Box::new(Twins::new(plan, tasks)), hidden, bound: None }
    }

    fn claim(&self) -> Claim {
        (self.twins.sufferage(), Reverse(self.twins.oldest()))
    }

    /// The second-best offer lies under a convex function of work and the best over a concave one,
    /// so their difference is greatest at an end.
    fn bound_up_to(&self, next: &Self, view: &View, top_speed: f64) -> Time {
        let (low, high) = (&self.twins, &next.twins);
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
}

impl Line {
    fn new(plan: &mut Plan, groups: Vec<Vec<TaskId>>) -> Self {
        let mut line = Self(Vec::new());
        line.restore_ends(plan, groups);
        line
    }

    /// `before` are groups that have no probe before them.
    fn restore_ends(&mut self, plan: &mut Plan, mut before: Vec<Vec<TaskId>>) {
        if !before.is_empty() {
            let first = before.remove(0);
            self.0.insert(0, Probe::new(plan, first, before));
        }
        if let Some(last) = self.0.last_mut().and_then(|probe| probe.hidden.pop()) {
            self.0.push(Probe::new(plan, last, Vec::new()));
        }
    }

    /// Adds probes until no hidden task can match the best claim, which it raises as it goes.
    fn refine(&mut self, plan: &mut Plan, best: &mut Claim, top_speed: f64) {
        let mut at = 0;
        while let [probe, next, ..] = &mut self.0[at..] {
            if probe.bound.is_none() {
                probe.bound = Some(if probe.hidden.is_empty() {
                    Time::ZERO - Time::NEVER
                } else {
                    probe.bound_up_to(next, plan, top_speed)
                });
            }
            if probe.bound < Some(best.0) {
                at += 1;
                continue;
            }
            let after = probe.hidden.split_off(probe.hidden.len() / 2 + 1);
            let middle =
                Probe::new(plan, probe.hidden.pop().expect("some tasks are hidden"), after);
            (probe.bound, *best) = (None, middle.claim().max(*best));
            self.0.insert(at + 1, middle);
        }
    }

    /// After an assignment. A probe whose offers are spent is hidden again, as it may not be needed any more.
    fn reprice(&mut self, plan: &mut Plan, offer: Offer) {
        let (ready, count) = (plan.ready(offer.machine), self.0.len());
        let (mut kept, mut before) = (0, Vec::new());
        for at in 0..count {
            let (earlier, later) = self.0.split_at_mut(at);
            let (previous, probe) = (earlier[..kept].last_mut(), &mut later[0]);
            let is_gone = probe.twins.tasks.is_empty();
            if is_gone || probe.twins.reprice(plan, offer.machine, ready) {
                probe.bound = None;
                let hidden = previous.map_or(&mut before, |previous| {
                    previous.bound = None;
                    &mut previous.hidden
                });
                if is_gone || (probe.twins.is_spent() && (1..count - 1).contains(&at)) {
                    hidden.extend((!is_gone).then(|| std::mem::take(&mut probe.twins.tasks)));
                    hidden.append(&mut probe.hidden);
                    continue;
                }
                if probe.twins.is_spent() {
                    probe.twins.renew(plan);
                }
            }
            if kept < at {
                self.0.swap(kept, at);
            }
            kept += 1;
        }
        self.0.truncate(kept);
        self.restore_ends(plan, before);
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
    let mut lines = [fresh, restoring].map(|groups| Line::new(plan, groups));
    while let Some(mut best) = lines.iter().flat_map(|line| &line.0).map(Probe::claim).max() {
        lines.iter_mut().for_each(|line| line.refine(plan, &mut best, top_speed));
        let winner = lines
            .iter_mut()
            .flat_map(|line| &mut line.0)
            .find(|probe| probe.twins.oldest() == best.1.0)
            .expect("a probe made the claim");
        let offer = winner.twins.offers()[0];
        winner.twins.tasks.pop();
        plan.assign(best.1.0, offer.machine);
        lines.iter_mut().for_each(|line| line.reprice(plan, offer));
    }
}
