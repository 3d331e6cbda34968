//! The record of a run.

use std::ops::AddAssign;
use std::sync::Arc;

use super::{Ending, World};
use crate::base::units::{MachineId, TaskId, Time};
use crate::simulation::model::{Pauses, View};

/// Run times below this count as this in a slowdown, so that tiny tasks do not swamp the mean.
const SLOWDOWN_FLOOR: Time = Time::from_secs(10);

/// Microseconds summed over machines, which can outgrow `Time`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Total(pub(crate) i128);

impl AddAssign<Time> for Total {
    fn add_assign(&mut self, time: Time) {
        self.0 += i128::from(time.as_micros());
    }
}

/// Machine time. `busy` is exactly the sum of the five after it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MachineTimes {
    pub(crate) busy: Total,
    pub(crate) useful: Total,
    pub(crate) lost: Total,
    pub(crate) cancelled: Total,
    pub(crate) overhead: Total,
    pub(crate) running: Total,
    /// From the first arrival to the end of the run.
    pub(crate) up: Total,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Completed,
    Failed,
    Cancelled,
    Suspended,
    Unfinished,
}

impl Fate {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Suspended => "suspended",
            Self::Unfinished => "unfinished",
        }
    }
}

/// An unbroken stretch of one attempt on its machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stint {
    pub(crate) task: TaskId,
    pub(crate) machine: MachineId,
    pub(crate) start: Time,
    pub(crate) end: Time,
    pub(crate) fate: Fate,
    /// Whether the task was running elsewhere when the attempt began.
    pub(crate) is_copy: bool,
    pub(crate) pauses: Pauses,
    /// The attempt's time on the machine before this stretch.
    pub(crate) earlier: Time,
}

impl Stint {
    /// When it paused to restore or to write a checkpoint.
    pub(crate) fn checkpoints(&self) -> impl Iterator<Item = (Time, Time)> {
        let Pauses { every, cost, restore } = self.pauses;
        let origin = self.start - self.earlier;
        let writes = (1..)
            .map(move |count| origin + restore + (every + cost).times(count) - cost)
            .map(move |start| (start, start + cost));
        let all =
            (restore > Time::ZERO).then_some((origin, origin + restore)).into_iter().chain(writes);
        all.take_while(|pause| pause.0 < self.end)
            .filter(|pause| pause.1 > self.start)
            .map(|pause| (pause.0.max(self.start), pause.1.min(self.end)))
    }
}

/// The percentiles of flow time that are kept of each run.
pub(crate) const PERCENTILES: [u8; 23] =
    [0, 1, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 99, 100];

/// A selector's choice, made so many times in a row from `time` on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub(crate) time: Time,
    pub(crate) policy: Arc<str>,
    pub(crate) decisions: u64,
}

/// From arrival to completion, over the completed tasks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flow {
    pub(crate) mean: Time,
    pub(crate) percentiles: [Time; PERCENTILES.len()],
    pub(crate) slowdown: f64,
}

impl Flow {
    /// One of `PERCENTILES`.
    pub(crate) fn percentile(&self, percent: u8) -> Time {
        self.percentiles[PERCENTILES.partition_point(|&other| other < percent)]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) ending: Ending,
    /// When the run ended, in workload time.
    pub(crate) end: Time,
    pub(crate) completed: usize,
    pub(crate) abandoned: usize,
    pub(crate) unfinished: usize,
    /// Only if every task completed.
    pub(crate) makespan: Option<Time>,
    pub(crate) attempts: u64,
    pub(crate) failures: u64,
    pub(crate) lost_work: Total,
    pub(crate) times: MachineTimes,
    pub(crate) flow: Option<Flow>,
    /// By start, then machine; empty unless asked for.
    pub(crate) schedule: Vec<Stint>,
    pub(crate) choices: Vec<Choice>,
}

pub(super) struct Ledger {
    pub(super) outcome: Outcome,
    keeps_schedule: bool,
    /// The time of the first arrival, and the machine time up before it.
    first_arrival: Option<(Time, i128)>,
    fastest: MachineId,
    flows: Vec<Time>,
    slowdowns: f64,
}

impl Ledger {
    pub(super) fn new(world: &World, keeps_schedule: bool) -> Self {
        let speeds = &world.run_times.speeds;
        let fastest = MachineId::new(
            (0..speeds.len()).max_by(|&a, &b| speeds[a].total_cmp(&speeds[b])).unwrap_or(0),
        );
        let outcome = Outcome { unfinished: world.workload.tasks.len(), ..Outcome::default() };
        Self {
            outcome,
            keeps_schedule,
            first_arrival: None,
            fastest,
            flows: Vec::new(),
            slowdowns: 0.0,
        }
    }

    pub(super) fn record_arrival(&mut self, view: &View) {
        self.first_arrival.get_or_insert((view.now(), view.uptime()));
    }

    pub(super) fn record_stint(&mut self, stint: Stint) {
        self.outcome.times.busy += stint.end - stint.start;
        if self.keeps_schedule {
            self.outcome.schedule.push(stint);
        }
    }

    pub(super) fn record_completion(&mut self, world: &World, task: TaskId, now: Time) {
        self.outcome.completed += 1;
        self.outcome.unfinished -= 1;
        let flow = now - world.workload.tasks[task.index()].arrival;
        let shortest = match &world.run_times.matrix {
            Some(matrix) => matrix.least(task.index()),
            None => world.run_times.of(task, world.true_demand(task), self.fastest),
        };
        self.slowdowns += (flow.as_f64() / shortest.max(SLOWDOWN_FLOOR).as_f64()).max(1.0);
        self.flows.push(flow);
    }

    pub(super) fn record_abandonment(&mut self) {
        self.outcome.abandoned += 1;
        self.outcome.unfinished -= 1;
    }

    pub(super) fn record_choice(&mut self, time: Time, policy: Arc<str>) {
        match self.outcome.choices.last_mut() {
            Some(last) if last.policy == policy => last.decisions += 1,
            _ => self.outcome.choices.push(Choice { time, policy, decisions: 1 }),
        }
    }

    pub(super) fn close(mut self, view: &View, ending: Ending) -> Outcome {
        let flow = self.flow();
        let mut outcome = Outcome { ending, end: view.now(), flow, ..self.outcome };
        if let Some((first_arrival, uptime_before)) = self.first_arrival {
            outcome.times.up = Total(view.uptime() - uptime_before);
            outcome.makespan =
                (outcome.abandoned + outcome.unfinished == 0).then(|| view.now() - first_arrival);
        }
        outcome.schedule.sort_by_key(|stint| (stint.start, stint.machine));
        outcome
    }

    fn flow(&mut self) -> Option<Flow> {
        let count = self.flows.len();
        let total: i128 = self.flows.iter().map(|flow| i128::from(flow.as_micros())).sum();
        let last = count.checked_sub(1)? as f64;
        // Interpolated between the two nearest ranks, as NumPy and R do by default.
        self.flows.sort_unstable();
        let percentile = |percent: u8| {
            let rank = last * (f64::from(percent) / 100.0);
            let below = self.flows[rank as usize];
            below + (self.flows[rank.ceil() as usize] - below).scaled(rank.fract())
        };
        Some(Flow {
            mean: Time::nearest(total as f64 / count as f64),
            percentiles: PERCENTILES.map(percentile),
            slowdown: self.slowdowns / count as f64,
        })
    }
}
