//! The scores of a predictor.

use serde::{Deserialize, Serialize};

use crate::base::units::Time;

pub(crate) const CALIBRATION_BINS: usize = 10;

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
    /// Counts the cases that `scored` marks, a bit each: the state now, the state then, and the one predicted.
    pub(super) fn add(&mut self, scored: u64, now: u64, then: u64, said: u64) {
        let count = |cases: u64| u64::from((cases & scored).count_ones());
        self.predictions += count(u64::MAX);
        self.correct += count(!(then ^ said));
        self.outages += count(now & !then);
        self.alarms += count(now & !said);
        self.caught += count(now & !then & !said);
    }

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
    pub(super) squared_errors: f64,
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
