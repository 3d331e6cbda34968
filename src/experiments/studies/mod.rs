//! The two studies that repeat the papers' experiments.

mod prediction;
mod scorer;
mod scores;
mod selection;

pub(crate) use prediction::{PredictionStudy, Scored};
pub(crate) use scores::{Accuracy, CALIBRATION_BINS, StateScore};
pub(crate) use selection::{SelectionScores, SelectionStudy, Trial};
