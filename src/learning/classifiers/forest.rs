//! smartcore's random forest, as the modern baseline.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::Dataset;
use super::encode::{Encoder, Scaling};
use crate::base::rng::Stream;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Forest {
    encoder: Encoder,
    trees: Box<RandomForestClassifier<f64, u32, DenseMatrix<f64>, Vec<u32>>>,
}

fn matrix(rows: Vec<Vec<f64>>) -> DenseMatrix<f64> {
    DenseMatrix::from_2d_vec(&rows).expect("there is a row and an attribute")
}

impl Forest {
    /// `data` must have two classes.
    pub(super) fn fit(data: &Dataset, trees: u16, stream: &mut Stream) -> Self {
        let encoder = Encoder::fit(data, Scaling::Range);
        let classes = data.rows.iter().map(|row| row.class as u32).collect();
        let settings = RandomForestClassifierParameters::default()
            .with_n_trees(trees)
            .with_seed(stream.random::<u32>().into());
        let trees =
            RandomForestClassifier::fit(&matrix(encoder.encode_all(data)), &classes, settings)
                .expect("the rows are finite and have two classes");
        Self { encoder, trees: Box::new(trees) }
    }

    pub(super) fn classify(&self, values: &[f64]) -> usize {
        self.trees
            .predict(&matrix(vec![self.encoder.encode(values)]))
            .expect("the forest is fitted")[0] as usize
    }
}
