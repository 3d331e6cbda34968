//! Scores a predictor against a trace, sample by sample.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::predict::{Past, Predictor, Sampling};
use crate::trace::{Availability, Interval};
use crate::units::Time;

pub(crate) const CALIBRATION_BINS: usize = 10;

/// A trace as a predictor is tested on it.
pub(super) struct Exam {
    pub(super) availability: Availability,
    pub(super) sampling: Sampling,
    pub(super) end: Time,
    /// All samples, history included.
    pub(super) samples: usize,
    /// For each machine, a bit for each sample.
    truth: Vec<Vec<u64>>,
}

/// Right and wrong predictions of the state so many samples ahead.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Accuracy {
    pub(crate) correct: u64,
    pub(crate) predictions: u64,
    /// Machines that are up now and down then; predictions of that; and the cases that are both.
    pub(crate) outages: u64,
    pub(crate) alarms: u64,
    pub(crate) caught: u64,
}

impl Accuracy {
    pub(crate) fn percent(self) -> Option<f64> {
        percent(self.correct, self.predictions)
    }

    pub(crate) fn recall(self) -> Option<f64> {
        percent(self.caught, self.outages)
    }

    pub(crate) fn precision(self) -> Option<f64> {
        percent(self.caught, self.alarms)
    }
}

fn percent(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| 100.0 * part as f64 / whole as f64)
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct StateScore {
    /// For lookaheads from 1 on.
    pub(crate) by_lookahead: Vec<Accuracy>,
    /// The percentage of machines whose next sample is predicted more than 95% right.
    pub(crate) above_95: f64,
    /// Wall-clock time for each prediction of the next sample, with the learning that it needs.
    pub(crate) nanoseconds: f64,
}

impl StateScore {
    pub(crate) fn next(&self) -> Accuracy {
        self.by_lookahead[0]
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct SurvivalScore {
    pub(crate) horizon: Time,
    squared_errors: f64,
    /// By tenth of the forecast: the forecasts, their sum, and the machines that survived.
    pub(crate) bins: [(u64, f64, u64); CALIBRATION_BINS],
}

impl SurvivalScore {
    pub(crate) fn forecasts(&self) -> u64 {
        self.bins.iter().map(|bin| bin.0).sum()
    }

    pub(crate) fn brier(&self) -> Option<f64> {
        (self.forecasts() > 0).then(|| self.squared_errors / self.forecasts() as f64)
    }

    /// The mean distance between forecast and outcome, over the bins.
    pub(crate) fn calibration_error(&self) -> Option<f64> {
        (self.forecasts() > 0).then(|| {
            self.bins.iter().map(|bin| (bin.1 - bin.2 as f64).abs()).sum::<f64>()
                / self.forecasts() as f64
        })
    }
}

impl Exam {
    pub(super) fn new(availability: Availability, sampling: Sampling, end: Time) -> Self {
        let samples = end.ceil_to(sampling.step).steps(sampling.step) as usize;
        let mut exam = Self { availability, sampling, end, samples, truth: Vec::new() };
        let mut truth = vec![vec![0; samples / 64 + 2]; exam.availability.machines()];
        exam.replay(samples, |sample, _, intervals| {
            truth.iter_mut().zip(intervals).for_each(|(bits, up)| {
                bits[sample / 64] |= u64::from(up.is_some()) << (sample % 64)
            });
        });
        exam.truth = truth;
        exam
    }

    /// Visits the first `count` samples, each with its time and the up interval of every machine then.
    fn replay(&self, count: usize, mut visit: impl FnMut(usize, Time, &[Option<Interval>])) {
        let mut later: Vec<_> = (0..self.availability.machines())
            .map(|machine| self.availability.intervals(machine, Time::ZERO))
            .collect();
        let mut coming: Vec<Option<Interval>> = later.iter_mut().map(Iterator::next).collect();
        let mut present = coming.clone();
        for sample in 0..count {
            let time = self.sampling.step.times(sample as i64);
            for (machine, coming) in coming.iter_mut().enumerate() {
                while coming.is_some_and(|up| up.end <= time) {
                    *coming = later[machine].next();
                }
                present[machine] = coming.filter(|up| up.start <= time);
            }
            visit(sample, time, &present);
        }
    }

    /// Predictions are made once the history is full.
    fn is_scored(&self, sample: usize) -> bool {
        sample + 1 >= self.sampling.samples
    }

    /// Scores several predictors on one pass over the trace.
    pub(super) fn score_states(
        &self,
        predictors: &[&Predictor],
        lookahead: usize,
    ) -> Vec<StateScore> {
        let machines = self.availability.machines();
        let mut past = Past::new(machines, self.sampling);
        let mut sittings: Vec<_> = predictors
            .iter()
            .map(|predictor| {
                (
                    predictor.states(&self.availability),
                    vec![Accuracy::default(); lookahead],
                    vec![0u64; machines],
                    Duration::ZERO,
                )
            })
            .collect();
        let mut predicted = vec![0; machines];
        self.replay(self.samples - 1, |sample, time, intervals| {
            past.sample(time, intervals.iter().map(|up| up.map(|up| up.start)));
            for (predictor, accuracies, correct, spent) in &mut sittings {
                let began = Instant::now();
                predictor.observe(&past);
                if !self.is_scored(sample) {
                    continue;
                }
                predicted
                    .iter_mut()
                    .enumerate()
                    .for_each(|(machine, states)| *states = predictor.states(&past, machine, 1));
                *spent += began.elapsed();
                let steps = lookahead.min(self.samples - 1 - sample);
                for (machine, bits) in self.truth.iter().enumerate() {
                    let states = if steps > 1 {
                        predictor.states(&past, machine, steps)
                    } else {
                        predicted[machine]
                    };
                    let truth = ((u128::from(bits[sample / 64 + 1]) << 64
                        | u128::from(bits[sample / 64]))
                        >> (sample % 64)) as u64;
                    correct[machine] += !(states ^ truth >> 1) & 1;
                    for (ahead, accuracy) in accuracies[..steps].iter_mut().enumerate() {
                        let (now, then, said) =
                            (truth & 1, truth >> (ahead + 1) & 1, states >> ahead & 1);
                        accuracy.predictions += 1;
                        accuracy.correct += u64::from(then == said);
                        accuracy.outages += now & !then;
                        accuracy.alarms += now & !said;
                        accuracy.caught += now & !then & !said;
                    }
                }
            }
        });
        let each = (self.samples - self.sampling.samples) as u64;
        let score = |(_, by_lookahead, correct, spent): (_, Vec<Accuracy>, Vec<u64>, Duration)| {
            StateScore {
                above_95: 100.0
                    * correct.iter().filter(|&&correct| 100 * correct > 95 * each).count() as f64
                    / machines as f64,
                nanoseconds: spent.as_nanos() as f64 / by_lookahead[0].predictions as f64,
                by_lookahead,
            }
        };
        sittings.into_iter().map(score).collect()
    }

    /// At each sample, asks of each machine that is up whether it stays up without a break.
    pub(super) fn score_survival(
        &self,
        predictor: &Predictor,
        horizons: &[Time],
    ) -> Vec<SurvivalScore> {
        let mut scores: Vec<_> = horizons
            .iter()
            .map(|&horizon| SurvivalScore {
                horizon,
                squared_errors: 0.0,
                bins: Default::default(),
            })
            .collect();
        let mut forecasts = predictor.forecasts(&self.availability, self.sampling);
        self.replay(
            if horizons.is_empty() { 0 } else { self.samples },
            |sample, time, intervals| {
                forecasts.sample(time, intervals.iter().map(|up| up.map(|up| up.start)));
                for (machine, up) in intervals.iter().enumerate().filter_map(|(machine, up)| {
                    Some((machine, up.filter(|_| self.is_scored(sample))?))
                }) {
                    for score in scores.iter_mut().filter(|score| time + score.horizon < self.end) {
                        // The last instant counts too: in a trace probed hourly, every outage begins on the hour.
                        let length = score.horizon + Time::TICK;
                        let (chance, survived) = (
                            forecasts.curve(machine, up.start).outlook(time, length).survival,
                            up.end >= time + length,
                        );
                        let error = chance - f64::from(u8::from(survived));
                        score.squared_errors += error * error;
                        let bin = &mut score.bins[((chance * CALIBRATION_BINS as f64) as usize)
                            .min(CALIBRATION_BINS - 1)];
                        *bin = (bin.0 + 1, bin.1 + chance, bin.2 + u64::from(survived));
                    }
                }
            },
        );
        scores
    }
}
