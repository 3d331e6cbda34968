//! Scores a predictor against a trace, sample by sample.

use std::time::{Duration, Instant};

use super::scores::{Accuracy, CALIBRATION_BINS, StateScore, SurvivalScore};
use crate::base::guard::Failure;
use crate::base::units::Time;
use crate::inputs::trace::{Availability, Interval};
use crate::learning::predictors::{Past, PredictorMaker, SampleBits, Sampling, WindowVotes};

/// A trace as a predictor is tested on it.
pub(super) struct Scorer {
    pub(super) availability: Availability,
    pub(super) sampling: Sampling,
    pub(super) end: Time,
    /// All samples, history included.
    pub(super) samples: usize,
    /// For each machine.
    truth: Vec<SampleBits>,
    votes: WindowVotes,
}

impl Scorer {
    pub(super) fn new(availability: Availability, sampling: Sampling, end: Time) -> Self {
        let samples = end.ceil_to(sampling.step).steps(sampling.step) as usize;
        let first_from = |time: Time| {
            time.clamp(Time::ZERO, end).ceil_to(sampling.step).steps(sampling.step) as usize
        };
        let record = |machine: usize| {
            let mut record = SampleBits::all_down(samples);
            availability
                .intervals(machine, Time::ZERO)
                .take_while(|up| up.start < end)
                .for_each(|up| record.set_up(first_from(up.start)..first_from(up.end)));
            record
        };
        Self {
            truth: (0..availability.machines()).map(record).collect(),
            votes: WindowVotes::new(sampling.samples),
            availability,
            sampling,
            end,
            samples,
        }
    }

    /// Visits the first `count` samples, each with its time and the up interval of every machine then.
    fn replay(
        &self,
        count: usize,
        mut visit: impl FnMut(usize, Time, &[Option<Interval>]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut later: Vec<_> = (0..self.availability.machines())
            .map(|machine| self.availability.intervals(machine, Time::ZERO))
            .collect();
        let mut coming: Vec<Option<Interval>> = later.iter_mut().map(Iterator::next).collect();
        let mut present = coming.clone();
        for sample in 0..count {
            crate::base::interrupt::check();
            let time = self.sampling.step.times(sample as i64);
            for (machine, coming) in coming.iter_mut().enumerate() {
                while coming.is_some_and(|up| up.end <= time) {
                    *coming = later[machine].next();
                }
                present[machine] = coming.filter(|up| up.start <= time);
            }
            visit(sample, time, &present)?;
        }
        Ok(())
    }

    /// Predictions are made once the history is full.
    fn is_scored(&self, sample: usize) -> bool {
        sample + 1 >= self.sampling.samples
    }

    /// Scores several predictors on one pass over the trace.
    pub(super) fn score_states(
        &self,
        predictors: &[PredictorMaker],
        lookahead: usize,
    ) -> Result<Vec<StateScore>, Failure> {
        if (lookahead == 1 || predictors.is_empty())
            && let Some(scores) =
                predictors.iter().map(|predictor| self.score_in_one_go(predictor)).collect()
        {
            return Ok(scores);
        }
        let machines = self.availability.machines();
        let mut past = Past::new(machines, self.sampling);
        let mut tallies: Vec<_> = predictors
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
            for (predictor, accuracies, correct, spent) in &mut tallies {
                let began = Instant::now();
                predictor.observe(&past)?;
                if !self.is_scored(sample) {
                    continue;
                }
                predicted
                    .iter_mut()
                    .enumerate()
                    .for_each(|(machine, states)| *states = predictor.states(&past, machine, 1));
                *spent += began.elapsed();
                let steps = lookahead.min(self.samples - 1 - sample);
                // Most machines stay as they are, just as predicted. Those are counted together.
                let mut steady = 0;
                for (machine, bits) in self.truth.iter().enumerate() {
                    let states = if steps > 1 {
                        predictor.states(&past, machine, steps)
                    } else {
                        predicted[machine]
                    };
                    let truth = bits.word(sample);
                    correct[machine] += !(states ^ truth >> 1) & 1;
                    if (truth ^ truth >> 1 | truth ^ states) & ((1 << steps) - 1) == 0 {
                        steady += 1;
                        continue;
                    }
                    for (ahead, accuracy) in accuracies[..steps].iter_mut().enumerate() {
                        accuracy.add(1, truth, truth >> (ahead + 1), states >> ahead);
                    }
                }
                for accuracy in &mut accuracies[..steps] {
                    (accuracy.predictions, accuracy.correct) =
                        (accuracy.predictions + steady, accuracy.correct + steady);
                }
            }
            Ok(())
        })?;
        Ok(tallies
            .into_iter()
            .map(|(_, by_lookahead, correct, spent)| self.score(by_lookahead, &correct, spent))
            .collect())
    }

    /// Scores the next sample machine by machine, if the predictor has that shortcut.
    fn score_in_one_go(&self, predictor: &PredictorMaker) -> Option<StateScore> {
        let voters = predictor.states(&self.availability).voters()?;
        let (predicted, spent) = self.votes.vote(&self.truth, &voters)?;
        let (mut accuracy, mut correct, last) = (Accuracy::default(), Vec::new(), self.samples - 1);
        for (truth, predicted) in self.truth.iter().zip(predicted) {
            let before = accuracy.correct;
            for first in (self.sampling.samples - 1..last).step_by(64) {
                accuracy.add(
                    u64::MAX >> 64usize.saturating_sub(last - first),
                    truth.word(first),
                    truth.word(first + 1),
                    predicted.word(first),
                );
            }
            correct.push(accuracy.correct - before);
        }
        Some(self.score(vec![accuracy], &correct, spent))
    }

    /// `correct` counts each machine's right predictions of the next sample.
    fn score(&self, by_lookahead: Vec<Accuracy>, correct: &[u64], spent: Duration) -> StateScore {
        let each = (self.samples - self.sampling.samples) as u64;
        StateScore {
            above_95: 100.0
                * correct.iter().filter(|&&correct| 100 * correct > 95 * each).count() as f64
                / correct.len() as f64,
            nanoseconds: spent.as_nanos() as f64 / by_lookahead[0].predictions as f64,
            by_lookahead,
        }
    }

    /// At each sample, asks of each machine that is up whether it stays up without a break.
    pub(super) fn score_survival(
        &self,
        predictor: &PredictorMaker,
        horizons: &[Time],
    ) -> Result<Vec<SurvivalScore>, Failure> {
        let mut scores: Vec<_> = horizons
            .iter()
            .map(|&horizon| SurvivalScore {
                horizon,
                squared_errors: 0.0,
                bins: Default::default(),
            })
            .collect();
        if horizons.is_empty() {
            return Ok(scores);
        }
        let mut forecasts = predictor.forecasts(&self.availability, self.sampling);
        self.replay(self.samples, |sample, time, intervals| {
            forecasts.sample(time, intervals.iter().map(|up| up.map(|up| up.start)))?;
            for (machine, up) in intervals
                .iter()
                .enumerate()
                .filter_map(|(machine, up)| Some((machine, up.filter(|_| self.is_scored(sample))?)))
            {
                for score in scores.iter_mut().filter(|score| time + score.horizon < self.end) {
                    let curve = forecasts.curve(machine, || Some(up.start)).expect("it is up");
                    // The last instant counts too: in a trace probed hourly, every outage begins on the hour.
                    let length = score.horizon + Time::TICK;
                    let (chance, survived) =
                        (curve.outlook(time, length).survival, up.end >= time + length);
                    let error = chance - f64::from(u8::from(survived));
                    score.squared_errors += error * error;
                    let bin = &mut score.bins
                        [((chance * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)];
                    *bin = (bin.0 + 1, bin.1 + chance, bin.2 + u64::from(survived));
                }
            }
            Ok(())
        })?;
        Ok(scores)
    }
}
