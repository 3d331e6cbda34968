//! Paired comparisons of the policies at one sweep point. A run that did not complete ranks last.

use super::results::Series;
use crate::base::stats::{self, Estimate, Friedman, SignedRank};
use crate::experiments::measure::Measure;
use crate::simulation::engine::Status;

/// The level of significance.
pub(crate) const ALPHA: f64 = 0.05;

pub(crate) struct Comparison {
    pub(crate) friedman: Friedman,
    has_errors: bool,
    /// For each series.
    pub(crate) verdicts: Vec<Verdict>,
}

/// One series against the baseline. Less is better.
pub(crate) struct Verdict {
    /// The replications in which both completed, and the ratio over those.
    pub(crate) complete_pairs: usize,
    pub(crate) ratio: Option<Estimate>,
    /// Over all replications.
    pub(crate) wins: usize,
    pub(crate) ties: usize,
    pub(crate) losses: usize,
    /// The test, and its p-value after Holm's correction; none for the baseline itself, nor
    /// where either had an error, which says nothing of how it schedules.
    pub(crate) test: Option<(SignedRank, f64)>,
    /// The mean percentage above each replication's best, over its complete runs.
    pub(crate) degradation: Option<f64>,
}

impl Verdict {
    pub(crate) fn is_significant(&self) -> bool {
        self.test.is_some_and(|(_, p)| p < ALPHA)
    }
}

impl Series {
    /// A value for every replication: infinite where the run did not complete.
    pub(crate) fn ranked(&self, measure: Measure) -> Vec<f64> {
        self.runs.iter().map(|run| run.measure(measure).unwrap_or(f64::INFINITY)).collect()
    }

    pub(super) fn pairs(&self, other: &Self, measure: Measure) -> Vec<(f64, f64)> {
        self.runs
            .iter()
            .zip(&other.runs)
            .filter_map(|(a, b)| a.measure(measure).zip(b.measure(measure)))
            .collect()
    }

    /// Over the replications in which both completed.
    pub(crate) fn ratio_to(&self, other: &Self, measure: Measure) -> Option<Estimate> {
        let pairs = self.pairs(other, measure);
        if measure.is_often_zero() {
            Estimate::of_sums(&pairs)
        } else {
            Estimate::of_ratios(&pairs)
        }
    }
}

/// The least value of each replication.
pub(crate) fn least_of(values: &[Vec<f64>]) -> Vec<f64> {
    (0..values[0].len())
        .map(|run| values.iter().map(|own| own[run]).fold(f64::INFINITY, f64::min))
        .collect()
}

impl Comparison {
    pub(crate) fn of(series: &[Series], baseline: usize, measure: Measure) -> Self {
        let values: Vec<Vec<f64>> = series.iter().map(|series| series.ranked(measure)).collect();
        let least = least_of(&values);
        let is_sound = |index: usize| series[index].count(Status::Error) == 0;
        let verdict = |(index, own): (usize, &Vec<f64>)| {
            let differences: Vec<f64> = own
                .iter()
                .zip(&values[baseline])
                .map(|(a, b)| if a == b { 0.0 } else { a - b })
                .collect();
            let count = |sign| {
                differences
                    .iter()
                    .filter(|difference| difference.partial_cmp(&&0.0) == Some(sign))
                    .count()
            };
            let above_best =
                own.iter().zip(&least).filter(|pair| pair.0.is_finite()).map(|(own, least)| {
                    if own == least { 0.0 } else { 100.0 * (own / least - 1.0) }
                });
            Verdict {
                complete_pairs: series[index].pairs(&series[baseline], measure).len(),
                ratio: series[index].ratio_to(&series[baseline], measure),
                wins: count(std::cmp::Ordering::Less),
                ties: count(std::cmp::Ordering::Equal),
                losses: count(std::cmp::Ordering::Greater),
                test: (index != baseline && is_sound(index) && is_sound(baseline))
                    .then(|| (SignedRank::of(&differences), 1.0)),
                degradation: stats::mean(&above_best.collect::<Vec<_>>())
                    .filter(|mean| mean.is_finite()),
            }
        };
        let mut verdicts: Vec<Verdict> = values.iter().enumerate().map(verdict).collect();
        let family: Vec<f64> =
            verdicts.iter().filter_map(|verdict| Some(verdict.test?.0.p)).collect();
        verdicts
            .iter_mut()
            .filter_map(|verdict| verdict.test.as_mut())
            .zip(stats::holm(&family))
            .for_each(|(test, p)| test.1 = p);
        Self {
            friedman: Friedman::of(&values),
            has_errors: !(0..series.len()).all(is_sound),
            verdicts,
        }
    }

    /// Friedman's statistic and its p-value, unless a run had an error.
    pub(crate) fn friedman_test(&self) -> Option<(f64, f64)> {
        (!self.has_errors).then_some((self.friedman.statistic, self.friedman.p))
    }
}

/// The fewest replications with which one of so many tests can be significant.
pub(super) fn replications_needed(tests: usize) -> usize {
    (1..64).find(|&count| 2.0 * tests as f64 / ((1u64 << count) as f64) < ALPHA).unwrap_or(64)
}
