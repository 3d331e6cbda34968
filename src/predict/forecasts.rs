//! Feeds a predictor its samples, and keeps each forecast until there is news.

use std::cell::OnceCell;

use super::curve::{Bins, Curve};
use super::history::{History, Sample};
use super::uptime::UptimeHazards;
use super::{Past, Predictor, Subject};
use crate::units::Time;

/// How machines are sampled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampling {
    pub(crate) step: Time,
    /// How many samples the history holds.
    pub(crate) samples: usize,
}

impl Sampling {
    /// The workload time of the oldest sample in the history of a workload that begins at trace time `start`.
    pub(crate) fn first_sample(self, start: Time) -> Time {
        (start.ceil_to(self.step) - self.step.times(self.samples as i64)).max(Time::ZERO) - start
    }
}

pub(crate) struct Forecasts {
    predictor: Box<dyn Predictor>,
    past: Past,
    latest_sample: Option<Time>,
    curves: Vec<OnceCell<Curve>>,
}

impl Forecasts {
    pub(crate) fn new(predictor: Box<dyn Predictor>, sampling: Sampling, machines: usize) -> Self {
        let past = Past {
            history: History::new(machines, sampling.samples),
            uptimes: UptimeHazards::new(machines, sampling.samples),
            // Single steps for the first 24, which at the default step resolve the daily cycle.
            bins: Bins::new(sampling.samples, 12),
            step: sampling.step,
        };
        Self {
            predictor,
            past,
            latest_sample: None,
            curves: (0..machines).map(|_| OnceCell::new()).collect(),
        }
    }

    /// Takes a sample, given when each machine that is up came up.
    pub(crate) fn sample(&mut self, now: Time, up_since: impl Iterator<Item = Option<Time>>) {
        let held = |since: Time| self.latest_sample.is_some_and(|latest| since <= latest);
        let samples: Vec<Sample> = up_since
            .map(|since| Sample { up: since.is_some(), held: since.is_some_and(held) })
            .collect();
        self.past.history.push(&samples);
        self.past.uptimes.push(&samples);
        self.latest_sample = Some(now);
        self.curves.fill_with(OnceCell::new);
    }

    /// Drops the forecast of a machine that has gone down.
    pub(crate) fn forget(&mut self, machine: usize) {
        self.curves[machine].take();
    }

    pub(crate) fn curve(&self, machine: usize, up_since: Time) -> &Curve {
        self.curves[machine].get_or_init(|| {
            let sampled = self.latest_sample.filter(|&latest| up_since <= latest);
            self.predictor.survival(
                &self.past,
                Subject { machine, fresh: sampled.is_none(), origin: sampled.unwrap_or(up_since) },
            )
        })
    }
}
