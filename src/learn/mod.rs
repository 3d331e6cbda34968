//! Classifiers. They know nothing of scheduling.

mod dataset;
mod exemplar;
mod information;
mod nnge;
mod prune;
mod search;

pub(crate) use dataset::{Attribute, Dataset, Row};
pub(crate) use nnge::Nnge;
pub(crate) use prune::Pruning;
