//! The description of a scheduling event that a classifier sees.

use super::cases::MEAN_ESTIMATE_ERROR;
use super::fit::Fit;
use super::moments::{Moments, deviation};
use crate::base::units::{TaskId, Time};
use crate::learning::classifiers::Attribute;
use crate::simulation::model::View;

/// Amounts that span orders of magnitude are given as `log10(1 + x)`, and named so.
const NAMES: [&str; 23] = [
    "log_eet_mean_s",
    "log_eet_deviation_s",
    "log_ect_mean_s",
    "log_ect_deviation_s",
    "log_size_mean_bytes",
    "log_size_deviation_bytes",
    "log_tasks",
    "log_long_tasks",
    "long_share",
    "log_heterogeneity",
    "log_machines_up",
    "risk",
    "log_tasks_per_machine",
    "log_work_variation",
    "pending_share",
    "running_share",
    "longest_share",
    "affinity",
    "irregularity",
    "fit_at_stake",
    "log_best_speedup",
    "estimate_error",
    "error_at_stake",
];

pub(super) fn attributes() -> Vec<Attribute> {
    NAMES.map(Attribute::numeric).into()
}

/// How wrong the estimates seem. Before any task has ended they are not known to be good,
/// so the cases' mean stands in, with the weight of two tasks.
pub(super) fn expected_error(view: &View) -> f64 {
    view.estimate_error(MEAN_ESTIMATE_ERROR, 2.0)
}

/// Describes the waiting tasks and the machines that are up, of which there must be some.
/// Means over all pairs of the two come from sums over each, so the cost is linear.
pub(super) fn describe(view: &View) -> Vec<f64> {
    let waiting: Vec<TaskId> = view.waiting().collect();
    let mut works: Vec<f64> = waiting.iter().map(|&task| view.work(task).as_secs()).collect();
    let work = Moments::of(works.iter().copied());
    let size = Moments::of(waiting.iter().map(|&task| view.size(task)));
    let middle = works.len() / 2;
    let median = *works.select_nth_unstable_by(middle, f64::total_cmp).1;
    let long = works.iter().filter(|&&work| work > 2.0 * median).count() as f64;

    let rest_of = |machine| view.rest_of_running(machine).as_secs();
    let speed = Moments::of(view.up_machines().map(|machine| view.speed(machine)));
    let slowness = Moments::of(view.up_machines().map(|machine| 1.0 / view.speed(machine)));
    let rest = Moments::of(view.up_machines().map(rest_of));
    let rest_by_slowness =
        Moments::of(view.up_machines().map(|machine| rest_of(machine) / view.speed(machine)));
    let (eet, eet_square) = (work.mean * slowness.mean, work.square * slowness.square);
    let (ect, ect_square) =
        (rest.mean + eet, rest.square + 2.0 * work.mean * rest_by_slowness.mean + eet_square);
    let typical = Time::from_secs(1).scaled(work.mean / speed.mean);
    let risk = Moments::of(
        view.up_machines().map(|machine| 1.0 - view.survival(machine, view.now(), typical)),
    );

    let (tasks, machines) = (waiting.len() as f64, view.up_count() as f64);
    let fit = if view.runs_by_speed() {
        Fit { longest: work.max / speed.max, speedup: speed.max * slowness.mean, ..Fit::default() }
    } else {
        Fit::of_matrix(view, &waiting)
    };
    // Three things bound the makespan: the longest running task, the longest waiting one, and all the work.
    let running_work: f64 =
        view.up_machines().map(|machine| rest_of(machine) * view.speed(machine)).sum();
    let spread =
        (running_work + (1.0 - fit.affinity) * work.mean * tasks) / (speed.mean * machines);
    let longest = fit.longest;
    let (heterogeneity, error) = ((speed.max * slowness.max - 1.0).max(0.0), expected_error(view));
    let share = |part: f64, other: f64| if part > 0.0 { part / (part + other) } else { 0.0 };
    let values: [f64; NAMES.len()] = [
        eet,
        deviation(eet, eet_square),
        ect,
        deviation(ect, ect_square),
        size.mean,
        deviation(size.mean, size.square),
        tasks,
        long,
        long / tasks,
        heterogeneity,
        machines,
        risk.mean,
        tasks / machines,
        if work.mean > 0.0 { deviation(work.mean, work.square) / work.mean } else { 0.0 },
        view.pending_count() as f64 / tasks,
        share(rest.max, spread.max(longest)),
        share(longest, spread),
        fit.affinity,
        fit.irregularity,
        // A poor fit of tasks to machines costs makespan only while the work as a whole bounds it.
        fit.irregularity * share(spread, longest.max(rest.max)),
        (fit.speedup - 1.0).max(0.0),
        error,
        // A wrong estimate costs the more, the slower the machine that it sends a task to.
        error * libm::log10(1.0 + heterogeneity),
    ];
    values
        .iter()
        .zip(NAMES)
        .map(
            |(&value, name)| {
                if name.starts_with("log_") { libm::log10(1.0 + value) } else { value }
            },
        )
        .collect()
}

/// An interval of a feature in words, in its natural unit.
pub(super) fn condition(name: &str, low: f64, high: f64) -> String {
    let plain = name.strip_prefix("log_");
    let [low, high] = [low, high].map(|value| {
        let value = if plain.is_some() { libm::pow(10.0, value) - 1.0 } else { value };
        format!("{value:.3e}").parse().unwrap_or(value)
    });
    let name = plain.unwrap_or(name);
    if low == high { format!("{name} = {low}") } else { format!("{low} <= {name} <= {high}") }
}
