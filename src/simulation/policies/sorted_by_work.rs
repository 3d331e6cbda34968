//! A batch in order of work. When run times are `work / speed`, more work never completes sooner,
//! so Min-Min and Max-Min need only price the tasks at one end.
//!
//! Two things complicate that. Tasks that first restore a checkpoint are longer than their work says,
//! so they stand in a row of their own. And amounts of work that are very close can round to the same
//! run time, where the older task wins, so a step looks inward for as long as offers tie.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::machine_sieve::Sieve;
use super::min_max::End;
use super::unmapped;
use crate::base::units::TaskId;
use crate::simulation::model::BySpeed;
use crate::simulation::plan::Plan;
use crate::simulation::search::Offer;

/// Without forecasts, the speed tree is faster than a sieve on fewer machines than this.
pub(super) const MANY_MACHINES: usize = 1000;
/// A sieve begins by pricing every machine, which a smaller batch does not repay.
const LEAST_SIFTED_TASKS: usize = 16;

pub(super) struct SortedByWork {
    /// Groups of twins: those that start afresh, and those that first restore a checkpoint.
    kinds: [VecDeque<Vec<TaskId>>; 2],
    /// For each kind and end; none if the batch is too small to repay them.
    sieves: Vec<Sieve>,
    /// Amounts of work that are closer than this may round to the same run time.
    resolution: f64,
}

impl SortedByWork {
    pub(super) fn new(plan: &mut Plan, shape: BySpeed, tasks: Vec<TaskId>) -> Self {
        let outgrows_tree =
            plan.up_count() >= MANY_MACHINES && 4 * tasks.len() * tasks.len() >= plan.up_count();
        let is_large = tasks.len() >= LEAST_SIFTED_TASKS && (plan.has_forecasts() || outgrows_tree);
        let fastest = (!tasks.is_empty()).then(|| plan.fastest_up(shape));
        Self {
            kinds: unmapped::twins_by_kind(plan, tasks).map(VecDeque::from),
            sieves: (0..4).filter(|_| is_large).map(|_| Sieve::new(shape)).collect(),
            resolution: fastest.map_or(0.0, |fastest| 2.0 * plan.speed(fastest)),
        }
    }

    pub(super) fn assign_next(&mut self, plan: &mut Plan, end: End) -> Option<Offer> {
        let mut best = None;
        for (kind, groups) in self.kinds.iter().enumerate() {
            let position =
                |inward: usize| if end == End::Min { inward } else { groups.len() - 1 - inward };
            let reach = |mut count: usize| {
                let inner = (0..groups.len() - 1).find(|&inward| {
                    count = count.saturating_sub(groups[position(inward)].len());
                    count == 0
                });
                let (outer, inner) = (position(0), position(inner.unwrap_or(groups.len() - 1)));
                [outer.min(inner), outer.max(inner)].map(|group| groups[group][0])
            };
            let (sieve, mut outer) = (2 * kind + end as usize, None::<(TaskId, Offer)>);
            for group in (0..groups.len()).map(position) {
                let task = groups[group][groups[group].len() - 1];
                if outer.is_some_and(|(outer, _)| {
                    (plan.demand(outer) - plan.demand(task)).abs() >= self.resolution
                }) {
                    break;
                }
                let sifted = self
                    .sieves
                    .get_mut(sieve)
                    .and_then(|sieve| sieve.best_offer(plan, task, reach));
                let offer = sifted.unwrap_or_else(|| plan.least_offer(task));
                if outer.is_some_and(|(_, outer)| outer.completion != offer.completion) {
                    break;
                }
                outer = Some((task, offer));
                best = best.max(Some((
                    end.urgency(offer),
                    Reverse(task),
                    offer,
                    kind,
                    group,
                    sifted.map(|_| sieve),
                )));
            }
        }
        let (_, Reverse(task), offer, kind, group, source) = best?;
        plan.assign(task, offer.machine);
        self.sieves
            .iter_mut()
            .enumerate()
            .for_each(|(number, sieve)| sieve.note(plan, offer.machine, source == Some(number)));
        self.kinds[kind][group].pop();
        if self.kinds[kind][group].is_empty() {
            self.kinds[kind].remove(group);
        }
        Some(offer)
    }
}
