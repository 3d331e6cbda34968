//! Checked settings fit a separate model, so an unfitted model cannot exist.

use serde::{Deserialize, Serialize};

use super::forest::Forest;
use super::fuzzy::FuzzyClusters;
use super::mlp::{Mlp, MlpSettings};
use super::rbf::{Rbf, RbfSettings};
use super::{Dataset, Nnge, Pruning};
use crate::base::rng::Seed;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Learner {
    Nnge,
    Pruned { pruning: Pruning, attributes_too: bool },
    Mlp(MlpSettings),
    Rbf(RbfSettings),
    FuzzyCMeans { fuzzifier: f64 },
    Majority,
    Forest { trees: u16 },
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Model {
    Boxes(Nnge),
    Mlp(Mlp),
    Rbf(Rbf),
    FuzzyCMeans(FuzzyClusters),
    /// Always this class.
    Constant(usize),
    Forest(Forest),
}

impl Learner {
    /// Scaling and pruning see nothing but `data`.
    pub(crate) fn fit(self, data: &Dataset, seed: Seed) -> Model {
        let stream = &mut seed.stream();
        let has_choice = data.class_counts().iter().filter(|&&count| count > 0).count() > 1;
        match self {
            Self::Nnge if !data.rows.is_empty() => Model::Boxes(Nnge::fit(data)),
            Self::Pruned { pruning, attributes_too } if !data.rows.is_empty() => {
                Model::Boxes(pruning.prune(Nnge::fit(data), data, attributes_too, seed))
            }
            Self::Mlp(settings) if has_choice => Model::Mlp(settings.fit(data, stream)),
            Self::Rbf(settings) if has_choice => Model::Rbf(settings.fit(data, stream)),
            Self::FuzzyCMeans { fuzzifier } if has_choice => {
                Model::FuzzyCMeans(FuzzyClusters::fit(data, fuzzifier, stream))
            }
            Self::Forest { trees } if has_choice => Model::Forest(Forest::fit(data, trees, stream)),
            _ => Model::Constant(data.majority()),
        }
    }
}

impl Model {
    pub(crate) fn classify(&self, values: &[f64]) -> usize {
        match self {
            Self::Boxes(model) => model.classify(values),
            Self::Mlp(model) => model.classify(values),
            Self::Rbf(model) => model.classify(values),
            Self::FuzzyCMeans(model) => model.classify(values),
            Self::Constant(class) => *class,
            Self::Forest(model) => model.classify(values),
        }
    }

    pub(crate) fn boxes(&self) -> Option<&Nnge> {
        if let Self::Boxes(boxes) = self { Some(boxes) } else { None }
    }
}
