//! Availability prediction. A predictor is fed samples and never holds a trace.

mod curve;
mod forecasts;
mod history;
mod jaccard;
mod uptime;

use std::sync::Arc;

pub(crate) use curve::{Curve, Outlook};
pub(crate) use forecasts::{Forecasts, Sampling};
pub(crate) use jaccard::Jaccard;

use self::curve::Bins;
use self::history::History;
use self::uptime::UptimeHazards;
use crate::units::Time;

/// All that a predictor may know.
pub(crate) struct Past {
    history: History,
    uptimes: UptimeHazards,
    bins: Bins,
    step: Time,
}

/// A machine that is up, and whose survival is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    machine: usize,
    /// Whether it came up after the latest sample.
    fresh: bool,
    /// The latest sample's time, or for a fresh machine the time it came up.
    origin: Time,
}

pub(crate) trait Predictor {
    /// The chance that a machine stays up, against time.
    fn survival(&self, past: &Past, subject: Subject) -> Curve;
}

/// Makes a predictor for each run.
pub(crate) type PredictorMaker = Arc<dyn Fn() -> Box<dyn Predictor> + Send + Sync>;
