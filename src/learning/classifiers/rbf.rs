//! A radial basis function network: Gaussians from k-means in each class, then logistic regression.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::encode::{Encoder, Scaling};
use super::{Dataset, greatest, squared_distance, weighted_sum};
use crate::base::checked::{Positive, Small};
use crate::base::rng::{self, Stream};
use crate::base::stats;

const MOST_ROUNDS: usize = 100;
const REGRESSION_STEPS: usize = 1000;

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RbfSettings {
    /// For each class.
    clusters: Small,
    least_deviation: Positive,
}

impl Default for RbfSettings {
    fn default() -> Self {
        Self { clusters: Small(2), least_deviation: Positive(0.1) }
    }
}

#[derive(Debug, Deserialize, Serialize)]
struct Gaussian {
    /// The logarithm of its share of the rows over its volume.
    log_height: f64,
    means: Vec<f64>,
    deviations: Vec<f64>,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Rbf {
    encoder: Encoder,
    gaussians: Vec<Gaussian>,
    /// For each class, a weight for each Gaussian and a bias.
    weights: Vec<Vec<f64>>,
}

impl RbfSettings {
    pub(super) fn fit(self, data: &Dataset, stream: &mut Stream) -> Rbf {
        let encoder = Encoder::fit(data, Scaling::Standard);
        let rows = encoder.encode_all(data);
        let of_class = |class: usize| {
            rows.iter()
                .zip(&data.rows)
                .filter(|(_, row)| row.class == class)
                .map(|(point, _)| point.as_slice())
                .collect::<Vec<_>>()
        };
        let gaussians: Vec<Gaussian> = (0..data.classes.len())
            .flat_map(|class| k_means(&of_class(class), self.clusters.0, stream))
            .map(|cluster| self.gaussian(&cluster))
            .collect();
        let inputs: Vec<Vec<f64>> =
            rows.iter().map(|point| activations(&gaussians, point)).collect();
        Rbf { encoder, gaussians, weights: regress(&inputs, data) }
    }

    fn gaussian(self, cluster: &[&[f64]]) -> Gaussian {
        let deviations: Vec<f64> = columns(cluster)
            .map(|values| stats::deviation(&values).unwrap_or(0.0).max(self.least_deviation.0))
            .collect();
        Gaussian {
            log_height: libm::log(cluster.len() as f64)
                - deviations.iter().map(|&deviation| libm::log(deviation)).sum::<f64>(),
            means: centre(cluster),
            deviations,
        }
    }
}

impl Rbf {
    pub(super) fn classify(&self, values: &[f64]) -> usize {
        let inputs = activations(&self.gaussians, &self.encoder.encode(values));
        greatest(self.weights.iter().map(|weights| weighted_sum(weights, &inputs)))
    }
}

fn columns(points: &[&[f64]]) -> impl Iterator<Item = Vec<f64>> {
    (0..points[0].len()).map(|input| points.iter().map(|point| point[input]).collect())
}

fn centre(points: &[&[f64]]) -> Vec<f64> {
    columns(points).filter_map(|values| stats::mean(&values)).collect()
}

/// At most `count` clusters, none of them empty.
fn k_means<'a>(points: &[&'a [f64]], count: usize, stream: &mut Stream) -> Vec<Vec<&'a [f64]>> {
    let mut centres: Vec<Vec<f64>> = rng::shuffled(points.len(), stream)
        .into_iter()
        .take(count)
        .map(|point| points[point].to_vec())
        .collect();
    let mut clusters = Vec::new();
    for _ in 0..MOST_ROUNDS {
        clusters = vec![Vec::new(); centres.len()];
        points.iter().for_each(|&point| {
            clusters[greatest(centres.iter().map(|centre| -squared_distance(centre, point)))]
                .push(point)
        });
        clusters.retain(|cluster| !cluster.is_empty());
        let moved: Vec<Vec<f64>> = clusters.iter().map(|cluster| centre(cluster)).collect();
        if std::mem::replace(&mut centres, moved) == centres {
            break;
        }
    }
    clusters
}

/// Shares in proportion to the exponentials of `logs`.
fn normalised(logs: Vec<f64>) -> Vec<f64> {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let parts: Vec<f64> = logs.into_iter().map(|log| libm::exp(log - top)).collect();
    let sum: f64 = parts.iter().sum();
    parts.into_iter().map(|part| part / sum).collect()
}

fn activations(gaussians: &[Gaussian], point: &[f64]) -> Vec<f64> {
    let log_density = |gaussian: &Gaussian| {
        let offsets = point
            .iter()
            .zip(&gaussian.means)
            .zip(&gaussian.deviations)
            .map(|((x, mean), deviation)| (x - mean) / deviation);
        gaussian.log_height - offsets.map(|offset| offset * offset).sum::<f64>() / 2.0
    };
    normalised(gaussians.iter().map(log_density).collect())
}

/// Multinomial logistic regression by gradient descent with momentum. Each weight's step is scaled
/// by the total of its input, which bounds its curvature because the inputs sum to 1.
fn regress(inputs: &[Vec<f64>], data: &Dataset) -> Vec<Vec<f64>> {
    let width = inputs[0].len() + 1;
    let totals: Vec<f64> = (0..width)
        .map(|input| 1.0 + inputs.iter().map(|row| row.get(input).unwrap_or(&1.0)).sum::<f64>())
        .collect();
    let (mut weights, mut velocity) =
        (vec![vec![0.0; width]; data.classes.len()], vec![vec![0.0; width]; data.classes.len()]);
    for _ in 0..REGRESSION_STEPS {
        velocity.iter_mut().flatten().for_each(|speed| *speed *= 0.9);
        for (input, row) in inputs.iter().zip(&data.rows) {
            let chances =
                normalised(weights.iter().map(|weights| weighted_sum(weights, input)).collect());
            for (class, (speeds, chance)) in velocity.iter_mut().zip(chances).enumerate() {
                let error = f64::from(u8::from(class == row.class)) - chance;
                speeds
                    .iter_mut()
                    .zip(input.iter().chain([&1.0]))
                    .zip(&totals)
                    .for_each(|((speed, x), total)| *speed += error * x / total);
            }
        }
        weights
            .iter_mut()
            .flatten()
            .zip(velocity.iter().flatten())
            .for_each(|(weight, speed)| *weight += speed);
    }
    weights
}
