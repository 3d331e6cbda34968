//! What learns from the past: availability predictors and classifiers.

pub(crate) mod classifiers;
pub(crate) mod predictors;
