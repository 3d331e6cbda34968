//! Generated cases to train a selector on. They owe nothing to the workload that it will be judged on.

use std::sync::Arc;

use rand::RngExt;

use crate::checked::{Count, NonNegative, Period, Positive, Share};
use crate::distribution::{Distribution, Shape};
use crate::engine::World;
use crate::platform::Speeds;
use crate::rng::{self, Seed, Stream};
use crate::state::RunTimes;
use crate::trace::{AtEnd, Availability, Model, Source, Trace};
use crate::units::Time;
use crate::workload::{Arrivals, Generator};

/// A trace with less history than this is not trained on.
const LEAST_HISTORY: Time = Time::DAY.times(2);
const MOST_TASKS: f64 = 400.0;

/// Where the training cases get their outages.
#[derive(Clone)]
pub(crate) enum Churn {
    None,
    /// The part of a trace before the workload starts, with just the machines seen in it.
    History(Arc<Trace>),
    Generated(Model),
}

impl Churn {
    /// What may be learnt from a trace whose workload begins at `start`.
    pub(crate) fn before(trace: &Trace, start: Time) -> Self {
        let end = start.min(trace.end);
        let seen: Vec<usize> = (0..trace.machines())
            .filter(|&machine| trace.intervals(machine).first().is_some_and(|up| up.start < end))
            .collect();
        if end < LEAST_HISTORY || seen.is_empty() {
            return Self::Generated(Model::Microsoft);
        }
        let names = seen.iter().map(|&machine| trace.names.get(machine)).collect();
        Self::History(Arc::new(Trace::gather(names, end, |machine| {
            trace.intervals(seen[machine]).iter().copied()
        })))
    }

    /// About `machines` machines that are up at a time.
    fn availability(&self, machines: usize, seed: Seed) -> Availability {
        let mut stream = seed.of("churn").stream();
        let (source, rows, start) = match self {
            Self::History(trace) => {
                let uptime: f64 = (0..trace.machines())
                    .flat_map(|machine| trace.intervals(machine))
                    .map(|up| up.length().as_f64())
                    .sum();
                let share_up = (uptime / trace.end.as_f64() / trace.machines() as f64).max(0.1);
                let rows = rng::sample(
                    trace.machines(),
                    (machines as f64 / share_up) as usize,
                    &mut stream,
                );
                (
                    Source::Recorded(trace.clone(), AtEnd::Wrap),
                    rows,
                    trace.end.scaled(stream.random_range(0.5..0.9)),
                )
            }
            Self::Generated(model) => (
                Source::Endless(*model, seed.of("trace")),
                (0..machines as u32).collect(),
                Time::WEEK.scaled(stream.random_range(2.0..3.0)),
            ),
            Self::None => (Source::AlwaysUp, (0..machines as u32).collect(), Time::ZERO),
        };
        Availability { source, rows: rows.into_iter().map(Some).collect(), start }
    }
}

fn log_uniform(low: f64, high: f64, stream: &mut Stream) -> f64 {
    low * libm::pow(high / low, stream.random())
}

/// One case, with the given heterogeneity or else a drawn one.
pub(super) fn draw(churn: &Churn, heterogeneity: Option<f64>, seed: Seed) -> World {
    let stream = &mut seed.of("case").stream();
    let machines = log_uniform(8.0, 128.0, stream);
    let tasks = (machines * log_uniform(0.5, 12.0, stream)).min(MOST_TASKS) as usize;
    let drawn_heterogeneity =
        if stream.random_bool(0.2) { 0.0 } else { log_uniform(0.5, 50.0, stream) };
    let heterogeneity = heterogeneity.unwrap_or(drawn_heterogeneity);
    let mean_speed = 1.0 + heterogeneity / 2.0;
    let median_run = Time::MINUTE.scaled(log_uniform(5.0, 480.0, stream));
    let work = work(median_run.scaled(mean_speed), stream);
    let gap = median_run.scaled(1.0 / (machines * log_uniform(1.0, 8.0, stream)));
    let burst = tasks.div_ceil(stream.random_range(2..=6u32) as usize);
    let arrivals = match stream.random_range(0..4u32) {
        0 => Arrivals::Poisson(Period(gap)),
        1 => Arrivals::Bursts { size: Count(burst), every: Period(gap.times(burst as i64)) },
        _ => Arrivals::AtOnce,
    };
    let estimate_error = if stream.random_bool(0.5) { 0.0 } else { stream.random_range(0.1..1.0) };
    let size = Shape::Lognormal {
        median: NonNegative(log_uniform(1e3, 1e9, stream)),
        sigma: NonNegative(1.0),
    };
    let size = stream.random_bool(0.5).then_some(Distribution::Drawn(size));
    let availability = if stream.random_bool(0.75) { churn } else { &Churn::None }
        .availability(machines as usize, seed);
    let speeds = Speeds::Heterogeneity(heterogeneity)
        .of(seed, &(0..availability.machines() as u32).collect::<Vec<_>>());
    let workload = Generator { tasks, work, size, arrivals }.generate(seed);
    World {
        availability,
        run_times: RunTimes { speeds: speeds.into(), matrix: None },
        workload: Arc::new(workload),
        estimate_error,
        seed,
    }
}

fn work(median: Time, stream: &mut Stream) -> Distribution<Time> {
    let around = |middle: Time| {
        Distribution::Drawn(Shape::Uniform(vec![middle.scaled(0.5), middle.scaled(1.5)]))
    };
    Distribution::Drawn(match stream.random_range(0..4u32) {
        0 => return around(median),
        1 => Shape::Lognormal { median, sigma: NonNegative(stream.random_range(0.2..1.3)) },
        2 => Shape::Weibull { scale: median, shape: Positive(stream.random_range(0.6..2.0)) },
        _ => Shape::Mix {
            short: Box::new(around(median.scaled(0.4))),
            long: Box::new(around(median.scaled(log_uniform(1.5, 6.0, stream)))),
            long_share: Share(stream.random_range(0.02..0.7)),
        },
    })
}
