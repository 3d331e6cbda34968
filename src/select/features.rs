//! The description of a scheduling event that a classifier sees.

use crate::learn::Attribute;
use crate::state::View;
use crate::units::{TaskId, Time};

/// Amounts that span orders of magnitude are given as `log10(1 + x)`, and named so.
const NAMES: [&str; 19] = [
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
    "affinity_at_stake",
];

pub(super) fn attributes() -> Vec<Attribute> {
    NAMES.map(Attribute::numeric).into()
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
    // Three things bound the makespan: the longest running task, the longest waiting one, and all the work.
    let (spread, longest, affinity) = if view.runs_by_speed() {
        let running_work: f64 =
            view.up_machines().map(|machine| rest_of(machine) * view.speed(machine)).sum();
        ((running_work + work.mean * tasks) / (speed.mean * machines), work.max / speed.max, 0.0)
    } else {
        let (least, affinity) = on_own_best_machines(view, &waiting);
        (rest.mean + least.mean * tasks / machines, least.max, affinity)
    };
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
        (speed.max * slowness.max - 1.0).max(0.0),
        machines,
        risk.mean,
        tasks / machines,
        if work.mean > 0.0 { deviation(work.mean, work.square) / work.mean } else { 0.0 },
        view.pending_count() as f64 / tasks,
        share(rest.max, spread.max(longest)),
        share(longest, spread),
        affinity,
        // A poor fit of tasks to machines costs makespan only while the work as a whole bounds it.
        affinity * share(spread, longest.max(rest.max)),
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

/// Under an ETC matrix: the tasks' least run times, and the mean share of its run time that a task
/// saves on its own best machine over the fastest one, which is 0 if the matrix is consistent.
fn on_own_best_machines(view: &View, waiting: &[TaskId]) -> (Moments, f64) {
    let fastest = view
        .up_machines()
        .max_by(|&a, &b| view.speed(a).total_cmp(&view.speed(b)))
        .expect("a machine is up");
    let seconds = |task, machine| view.estimate(task, machine).max(Time::TICK).as_secs();
    let least: Vec<f64> = waiting
        .iter()
        .map(|&task| {
            view.up_machines().map(|machine| seconds(task, machine)).fold(f64::INFINITY, f64::min)
        })
        .collect();
    let savings =
        waiting.iter().zip(&least).map(|(&task, least)| 1.0 - least / seconds(task, fastest));
    (Moments::of(least.iter().copied()), Moments::of(savings).mean)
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

struct Moments {
    mean: f64,
    /// The mean of the squares.
    square: f64,
    max: f64,
}

impl Moments {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let (count, sum, squares, max) = values.fold(
            (0.0, 0.0, 0.0, 0.0),
            |(count, sum, squares, max): (f64, f64, f64, f64), x| {
                (count + 1.0, sum + x, squares + x * x, max.max(x))
            },
        );
        Self { mean: sum / count, square: squares / count, max }
    }
}

fn deviation(mean: f64, mean_square: f64) -> f64 {
    (mean_square - mean * mean).max(0.0).sqrt()
}
