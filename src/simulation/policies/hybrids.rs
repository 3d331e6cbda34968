//! Mixtures of Min-Min and Max-Min.

use super::min_max::{Batch, End};
use super::unmapped::Unmapped;
use super::{Policy, batch};
use crate::base::units::TaskId;
use crate::simulation::model::{Shape, View};
use crate::simulation::plan::Plan;

/// The shorter of the two plans; Min-Min's if they tie (Braun et al. 2001).
pub(crate) struct Duplex;

/// A step of each in turn (Parsa and Entezari-Maleki 2009).
pub(crate) struct Rasa;

/// Each step by the spread of the least completion times (Etminani and Naghibzadeh 2007).
pub(crate) struct Selective;

impl Policy for Duplex {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = batch(plan);
        map_by_shorter(plan, &tasks);
    }
}

pub(super) fn map_by_shorter(plan: &mut Plan, tasks: &[TaskId]) {
    let by_min = End::Min.map(plan, tasks.to_vec());
    if tasks.len() > 1 {
        plan.take_back(tasks);
        if End::Max.map(plan, tasks.to_vec()) >= by_min {
            plan.take_back(tasks);
            End::Min.map(plan, tasks.to_vec());
        }
    }
}

impl Policy for Rasa {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = batch(plan);
        let mut unmapped = Batch::new(plan, tasks);
        let mut turns = [End::Max, End::Min].into_iter().cycle().skip(plan.up_count() % 2);
        while turns.next().and_then(|end| unmapped.assign_next(plan, end)).is_some() {}
    }
}

impl Policy for Selective {
    fn decide(&mut self, plan: &mut Plan) {
        let mut tasks = batch(plan);
        if let steps @ 1.. = sure_max_min_steps(plan, &tasks) {
            let mut first = Batch::new(plan, tasks.clone());
            (0..steps).for_each(|_| _ = first.assign_next(plan, End::Max));
            tasks.retain(|&task| plan.queued_on(task).is_none());
        }
        let mut unmapped = Unmapped::new(plan, tasks);
        while !unmapped.groups().is_empty() {
            let least = unmapped.groups().iter().flat_map(|twins| {
                std::iter::repeat_n(twins.offers()[0].completion.as_f64(), twins.count())
            });
            let end = end_by_spread(least.collect());
            unmapped.assign_next(plan, |twins| end.urgency(twins.offers()[0]));
        }
    }
}

/// How many of Selective's first steps are Max-Min's, as far as the amounts of work alone prove that.
///
/// With straight prices, two tasks' least completion times differ by their difference in work at some speed between the
/// least and the greatest. That bounds each gap from above, and the deviation from below.
fn sure_max_min_steps(view: &View, tasks: &[TaskId]) -> usize {
    if tasks.len() < 8
        || !matches!(view.shape(), Shape::BySpeed(shape) if view.has_straight_prices(shape))
        || tasks.iter().any(|&task| view.pauses_to_restore(task))
    {
        return 0;
    }
    let speeds = view.up_machines().map(|machine| view.speed(machine));
    let (slowest, fastest) =
        speeds.fold((f64::INFINITY, 0.0_f64), |(low, high), own| (low.min(own), high.max(own)));
    let mut works = Vec::from_iter(tasks.iter().map(|&task| view.demand(task)));
    works.sort_unstable_by(f64::total_cmp);
    // Max-Min leaves the shortest, so this goes through what is left, from the last step to the first.
    let (mut mean, mut squares, mut widest, mut sure) = (0.0, 0.0, 0.0_f64, 0);
    for (left, &work) in (1..).zip(&works) {
        let step = work - mean;
        mean += step / left as f64;
        squares += step * (work - mean);
        widest = widest.max(works[left / 2] - works[(left / 2).max(1) - 1]);
        // The margins cover the rounding of run times and of the sums.
        let least_deviation = 0.999 * (squares / left as f64).sqrt() / fastest - 8.0;
        sure =
            if (widest + 8.0 * fastest) / slowest + 8.0 < least_deviation { sure + 1 } else { 0 };
    }
    sure
}

/// Min-Min if a gap wider than the standard deviation lies in the first half of the sorted times.
fn end_by_spread(mut times: Vec<f64>) -> End {
    times.sort_unstable_by(f64::total_cmp);
    let count = times.len() as f64;
    let mean = times.iter().sum::<f64>() / count;
    let deviation =
        (times.iter().map(|time| (time - mean) * (time - mean)).sum::<f64>() / count).sqrt();
    let mut first_half = times.windows(2).take(times.len() / 2);
    if first_half.any(|pair| pair[1] - pair[0] > deviation) { End::Min } else { End::Max }
}
