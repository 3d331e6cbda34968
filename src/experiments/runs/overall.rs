//! Standings over several cases or sweep points, each of which weighs the same.

use std::collections::{BTreeMap, HashMap};

use super::results::{Results, Series};
use crate::base::stats::{self, Estimate, Friedman};
use crate::experiments::measure::Measure;

/// One policy with one predictor, over all the points that have it.
pub(crate) struct Standing<'a> {
    /// Its series at each point, with the baseline's there.
    pub(crate) pairs: Vec<(&'a Series, &'a Series)>,
    pub(crate) ratio: Option<Estimate>,
    /// Nothing if at some point it has no mean, or only its own is above 0.
    pub(crate) regret: Option<Regret>,
    pub(crate) mean_rank: f64,
}

/// The share by which a mean is above that of the best at its point.
#[derive(Clone, Copy)]
pub(crate) struct Regret {
    pub(crate) mean: f64,
    pub(crate) worst: f64,
    pub(crate) worst_point: usize,
}

impl<'a> Standing<'a> {
    /// The `series` are ranked among themselves, and `baseline` gives that of a point.
    pub(super) fn of_all(
        series: &[&'a Series],
        measure: Measure,
        baseline: impl Fn(usize) -> &'a Series,
    ) -> Vec<Self> {
        let mut points: BTreeMap<usize, Vec<&Series>> = BTreeMap::new();
        series.iter().for_each(|&own| points.entry(own.point).or_default().push(own));
        let (mut places, mut scores) = (HashMap::new(), Vec::<Vec<_>>::new());
        for rivals in points.values() {
            let ranks =
                Friedman::of(&rivals.iter().map(|own| own.ranked(measure)).collect::<Vec<_>>());
            let best = best_of(rivals, measure);
            for (&own, rank) in rivals.iter().zip(ranks.mean_ranks) {
                let regret = best.and_then(|best| regret(own, best, measure));
                let place = *places.entry(own.cell.labels()).or_insert(scores.len());
                scores.resize_with(places.len(), Vec::new);
                scores[place].push((own, regret, rank));
            }
        }
        let standing = |scores: Vec<(&'a Series, Option<f64>, f64)>| {
            let pairs: Vec<_> =
                scores.iter().map(|score| (score.0, baseline(score.0.point))).collect();
            let regrets: Option<Vec<f64>> = scores.iter().map(|score| score.1).collect();
            let regret = regrets.and_then(|regrets| {
                let worst =
                    (0..regrets.len()).max_by(|&a, &b| regrets[a].total_cmp(&regrets[b]))?;
                Some(Regret {
                    mean: stats::mean(&regrets)?,
                    worst: regrets[worst],
                    worst_point: pairs[worst].0.point,
                })
            });
            let mean_rank = scores.iter().map(|score| score.2).sum::<f64>() / scores.len() as f64;
            Self { ratio: pooled_ratio(&pairs, measure), pairs, regret, mean_rank }
        };
        scores.into_iter().map(standing).collect()
    }

    /// Its series at the first point, which has its labels.
    pub(crate) fn first(&self) -> &'a Series {
        self.pairs[0].0
    }

    /// Its series with their controls, at the points where the control is the same as at the first.
    pub(crate) fn controlled(&self, results: &'a Results) -> Vec<(&'a Series, &'a Series)> {
        let mut pairs: Vec<_> =
            self.pairs.iter().filter_map(|pair| Some((pair.0, results.control(pair.0)?))).collect();
        let first = pairs.first().map(|pair| pair.1.cell.labels());
        pairs.retain(|pair| Some(pair.1.cell.labels()) == first);
        pairs
    }

    pub(crate) fn unfinished(&self) -> usize {
        self.pairs.iter().map(|pair| pair.0.unfinished()).sum()
    }
}

/// A mean over fewer runs may be low just because the hard ones are missing, so completing comes first.
fn best_of<'a>(rivals: &[&'a Series], measure: Measure) -> Option<&'a Series> {
    let means = rivals.iter().filter_map(|&own| Some((own, stats::mean(&own.values(measure))?)));
    let best =
        means.min_by(|a, b| a.0.unfinished().cmp(&b.0.unfinished()).then(a.1.total_cmp(&b.1)));
    Some(best?.0)
}

/// Over the replications in which both completed.
fn regret(own: &Series, best: &Series, measure: Measure) -> Option<f64> {
    let (own, best): (Vec<f64>, Vec<f64>) = own.pairs(best, measure).into_iter().unzip();
    let (own, best) = (stats::mean(&own)?, stats::mean(&best)?);
    Some(if own <= best { 0.0 } else { own / best - 1.0 }).filter(|regret| regret.is_finite())
}

/// The geometric mean of the ratios within some pairs of series, each pair from another point.
///
/// Points share their seeds, so a lucky replication tends to be lucky at all of them. The interval
/// therefore adds up each replication's pull on the result over the points, and is taken over those sums.
pub(crate) fn pooled_ratio(pairs: &[(&Series, &Series)], measure: Measure) -> Option<Estimate> {
    if let [(own, other)] = pairs {
        return own.ratio_to(other, measure);
    }
    let (mut logs, mut pulls, mut has_interval) = (Vec::new(), BTreeMap::<usize, f64>::new(), true);
    for (own, other) in pairs {
        let runs = own.runs.iter().zip(&other.runs).enumerate();
        let runs: Vec<(usize, f64, f64)> = runs
            .filter_map(|(run, (a, b))| Some((run, a.measure(measure)?, b.measure(measure)?)))
            .collect();
        let (above, below) =
            runs.iter().fold((0.0, 0.0), |sums, run| (sums.0 + run.1, sums.1 + run.2));
        // Where neither has any failures, say, there is nothing to compare.
        if measure.is_often_zero() && !runs.is_empty() && above + below == 0.0 {
            continue;
        }
        let log = libm::log(own.ratio_to(other, measure)?.value);
        for &(run, a, b) in &runs {
            *pulls.entry(run).or_default() += match measure.is_often_zero() {
                true => a / above - b / below,
                false => (if a == b { 0.0 } else { libm::log(a / b) } - log) / runs.len() as f64,
            };
        }
        has_interval &= runs.len() > 1;
        logs.push(log);
    }
    if logs.iter().any(|log| !log.is_finite()) {
        // One ratio of 0 would decide the whole, which is fair only if all are 0.
        return logs.iter().all(|&log| log == f64::NEG_INFINITY).then(|| Estimate::exact(0.0));
    }
    let (log, weight) = (stats::mean(&logs)?, pulls.len() as f64 / logs.len() as f64);
    let spread =
        Estimate::of_mean(&pulls.values().map(|pull| log + weight * pull).collect::<Vec<_>>())?;
    Some(Estimate { value: log, interval: spread.interval.filter(|_| has_interval) }.map(libm::exp))
}
