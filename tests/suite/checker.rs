//! Judges a schedule by the rules of the model. It shares no code with the engine.

use crate::support::{Row, micros, number};
use crate::worlds::{SECOND, World};

pub(crate) struct Attempt {
    pub(crate) task: usize,
    pub(crate) machine: usize,
    pub(crate) start: i64,
    pub(crate) end: i64,
    pub(crate) outcome: String,
}

pub(crate) fn attempts(schedule: &[Row]) -> Vec<Attempt> {
    let attempt = |row: &Row| Attempt {
        task: number(row, "task") as usize,
        machine: number(row, "machine") as usize,
        start: micros(row, "start_s"),
        end: micros(row, "end_s"),
        outcome: row["outcome"].clone(),
    };
    schedule.iter().map(attempt).collect()
}

/// What the scenario allows beyond plain restarts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowed {
    /// Attempts may take more or less than the task's run time.
    pub(crate) checkpoints: bool,
    pub(crate) copies: bool,
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub(crate) fn check(
    world: &World,
    run: &Row,
    schedule: &[Row],
    allowed: Allowed,
) -> Result<(), String> {
    let all = attempts(schedule);
    for (index, attempt) in all.iter().enumerate() {
        check_attempt(world, attempt, &all[..index], micros(run, "end_s"), allowed)
            .map_err(|fault| format!("row {index}: {fault}"))?;
    }
    check_totals(world, run, &all, allowed)
}

fn check_attempt(
    world: &World,
    this: &Attempt,
    earlier: &[Attempt],
    run_end: i64,
    allowed: Allowed,
) -> Result<(), String> {
    let Attempt { task, machine, start, end, .. } = *this;
    require!(
        start >= world.tasks[task].0 * SECOND && start <= end,
        "it starts before the task arrives, or ends before it starts"
    );
    let mut instants = (start / SECOND + 1..)
        .map(|second| second * SECOND)
        .take_while(|&time| time < end)
        .chain([start]);
    require!(instants.all(|time| world.is_up(machine, time)), "the machine is down during it");
    require!(
        world.at_end != "stop" || end <= (world.end - world.start) * SECOND,
        "it outlasts the trace"
    );
    require!(
        earlier.iter().all(|other| other.machine != machine || other.end <= start),
        "the machine is running two tasks"
    );
    let own = || earlier.iter().filter(|other| other.task == task);
    let overlaps = |other: &Attempt| other.end > start && end > other.start;
    require!(allowed.copies || !own().any(overlaps), "the task is running twice");
    require!(
        own().all(|other| other.outcome != "completed" || other.end >= end),
        "it runs after the task has completed"
    );
    let before_suspension: i64 = own()
        .rev()
        .filter(|other| other.machine == machine)
        .take_while(|other| other.outcome == "suspended")
        .map(|other| other.end - other.start)
        .sum();
    let (spent, needed) = (before_suspension + end - start, world.run_time(task, machine));
    match this.outcome.as_str() {
        "completed" => {
            require!(allowed.checkpoints || spent == needed, "it took {spent} rather than {needed}")
        }
        "failed" | "suspended" => require!(
            !world.is_up(machine, end) && (allowed.checkpoints || spent < needed),
            "no outage hit it"
        ),
        "unfinished" => require!(
            end == run_end && (allowed.checkpoints || spent < needed || needed == 0),
            "it should have ended otherwise"
        ),
        "cancelled" => require!(allowed.copies, "there are no copies to cancel"),
        other => return Err(format!("unknown outcome {other}")),
    }
    Ok(())
}

fn check_totals(world: &World, run: &Row, all: &[Attempt], allowed: Allowed) -> Result<(), String> {
    let with = |outcome: &'static str| all.iter().filter(move |attempt| attempt.outcome == outcome);
    let count = |column: &str| number(run, column) as usize;
    let mut done: Vec<usize> = with("completed").map(|attempt| attempt.task).collect();
    done.sort_unstable();
    done.dedup();
    require!(
        done.len() == with("completed").count() && done.len() == count("completed"),
        "completions do not match"
    );
    require!(
        count("tasks") == world.tasks.len()
            && count("tasks") == count("completed") + count("abandoned") + count("unfinished"),
        "tasks are not accounted for"
    );
    require!(
        count("failures") == with("failed").count() + with("suspended").count(),
        "failures do not match"
    );
    require!(
        with("cancelled")
            .all(|copy| with("completed").any(|won| won.task == copy.task && won.end == copy.end)),
        "a copy is cancelled without a winner"
    );
    let lost: f64 = with("failed")
        .map(|attempt| (attempt.end - attempt.start) as f64 * world.speeds[attempt.machine])
        .sum();
    let excess = number(run, "lost_work_s") * 1e6 - lost;
    require!(
        excess <= all.len() as f64 && (allowed.checkpoints || -excess <= all.len() as f64),
        "lost work is off by {excess} µs"
    );
    let parts: i64 = ["useful", "lost", "cancelled", "overhead", "running"]
        .iter()
        .map(|part| micros(run, &format!("{part}_time_s")))
        .inspect(|&time| assert!(time >= 0))
        .sum();
    let busy: i64 = all.iter().map(|attempt| attempt.end - attempt.start).sum();
    require!(busy == micros(run, "busy_time_s") && busy == parts, "machine time does not add up");
    if done.len() < world.tasks.len() {
        require!(
            run["status"] == "incomplete"
                && run["makespan_s"].is_empty()
                && !run["note"].is_empty(),
            "an incomplete run is not marked"
        );
        return Ok(());
    }
    let makespan =
        with("completed").map(|attempt| attempt.end).max().unwrap() - world.tasks[0].0 * SECOND;
    require!(
        run["status"] == "complete" && micros(run, "makespan_s") == makespan,
        "the makespan should be {makespan} µs"
    );
    require!(
        !run["lower_bound_s"].is_empty() && micros(run, "lower_bound_s") <= makespan,
        "the makespan beats the bound"
    );
    Ok(())
}
