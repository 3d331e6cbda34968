//! Min-Min and Max-Min (Ibarra and Kim 1977; Maheswaran et al. 1999): first the task whose least
//! completion time is smallest, or largest.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::greedy::{self, Unmapped};
use super::{Policy, batch};
use crate::state::{Offer, Plan};
use crate::units::{TaskId, Time};

pub(crate) struct MinMin;
pub(crate) struct MaxMin;

impl Policy for MinMin {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = batch(plan);
        End::Min.map(plan, tasks);
    }
}

impl Policy for MaxMin {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = batch(plan);
        End::Max.map(plan, tasks);
    }
}

/// Which end of the least completion times goes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Min,
    Max,
}

impl End {
    pub(super) fn urgency(self, best: Offer) -> Time {
        if self == Self::Max { best.completion } else { Time::ZERO - best.completion }
    }

    /// Maps all `tasks`, and returns the latest of their completion times.
    pub(super) fn map(self, plan: &mut Plan, tasks: Vec<TaskId>) -> Time {
        if let [task] = *tasks {
            let offer = plan.least_offer(task);
            plan.assign(task, offer.machine);
            return offer.completion;
        }
        let mut ends = Ends::new(plan, tasks);
        std::iter::from_fn(|| ends.assign_next(plan, self))
            .map(|offer| offer.completion)
            .max()
            .unwrap_or_default()
    }
}

/// A batch that can be mapped from either end.
pub(super) enum Ends {
    ByWork(ByWork),
    ByOffers(Unmapped),
}

impl Ends {
    pub(super) fn new(plan: &mut Plan, tasks: Vec<TaskId>) -> Self {
        if plan.runs_by_speed() {
            Self::ByWork(ByWork::new(plan, tasks))
        } else {
            Self::ByOffers(Unmapped::new(plan, tasks))
        }
    }

    /// Takes one step, and returns the offer taken.
    pub(super) fn assign_next(&mut self, plan: &mut Plan, end: End) -> Option<Offer> {
        match self {
            Self::ByWork(sorted) => sorted.assign_next(plan, end),
            Self::ByOffers(unmapped) => unmapped.assign_next(plan, |offers| end.urgency(offers[0])),
        }
    }
}

/// Tasks in order of work. When run times are `work / speed`, more work never completes sooner,
/// so only the tasks at one end need pricing.
pub(super) struct ByWork {
    /// Groups of twins: those that start afresh, and those that first restore a checkpoint.
    kinds: [VecDeque<Vec<TaskId>>; 2],
}

impl ByWork {
    fn new(plan: &Plan, tasks: Vec<TaskId>) -> Self {
        let (restoring, fresh) =
            greedy::twins(plan, tasks).into_iter().partition(|twins| plan.has_checkpoint(twins[0]));
        Self { kinds: [fresh, restoring] }
    }

    fn assign_next(&mut self, plan: &mut Plan, end: End) -> Option<Offer> {
        let mut best = None;
        for (kind, groups) in self.kinds.iter().enumerate() {
            let mut outer: Option<(TaskId, Offer)> = None;
            for inward in 0..groups.len() {
                let position = if end == End::Min { inward } else { groups.len() - 1 - inward };
                let task = groups[position][groups[position].len() - 1];
                if outer.is_some_and(|(outer, _)| !may_tie(plan, outer, task)) {
                    break;
                }
                let offer = plan.least_offer(task);
                if outer.is_some_and(|(_, outer)| outer.completion != offer.completion) {
                    break;
                }
                outer = Some((task, offer));
                best = best.max(Some((end.urgency(offer), Reverse(task), offer, kind, position)));
            }
        }
        let (_, Reverse(task), offer, kind, position) = best?;
        plan.assign(task, offer.machine);
        self.kinds[kind][position].pop();
        if self.kinds[kind][position].is_empty() {
            self.kinds[kind].remove(position);
        }
        Some(offer)
    }
}

/// Whether two amounts of work are so close that their run times may round to the same microsecond.
fn may_tie(plan: &mut Plan, a: TaskId, b: TaskId) -> bool {
    let fastest = plan.fastest_up();
    (plan.demand(a) - plan.demand(b)).abs() < 2.0 * plan.speed(fastest)
}
