//! Evolutionary pruning of an NNGE model (Zamfirache and Frîncu 2011): EP-NNGE keeps some of the
//! boxes, and EPA-NNGE some of the attributes too.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;
use super::nnge::Nnge;
use super::search::Search;
use crate::checked::{Count, Share, Small};
use crate::rng::Seed;

/// The nearest boxes remembered for each row. Only if all are pruned are the rest searched.
const REMEMBERED: usize = 24;
/// The sets of attributes whose rankings are remembered at once.
const REMEMBERED_SETS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Pruning {
    pub(crate) population: Small,
    pub(crate) generations: Count,
    /// Generations without progress that end the search.
    pub(crate) patience: Count,
    /// The weight of the fitness against the share of boxes removed.
    pub(crate) lambda: Share,
    pub(crate) fitness: Fitness,
    /// Whether a row is scored without the box that holds only that row. Otherwise every row of
    /// noise vouches for its own box, and little is pruned.
    pub(crate) leave_one_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fitness {
    /// The share of rows classified right.
    Accuracy,
    /// The best makespan as a share of the chosen policy's, averaged over the rows.
    Regret,
}

impl Default for Pruning {
    fn default() -> Self {
        Self {
            population: Small(50),
            generations: Count(100),
            patience: Count(50),
            lambda: Share(0.995),
            fitness: Fitness::Accuracy,
            leave_one_out: true,
        }
    }
}

impl Pruning {
    /// Prunes a model that was fitted to `data`.
    pub(crate) fn prune(
        self,
        mut model: Nnge,
        data: &Dataset,
        attributes_too: bool,
        seed: Seed,
    ) -> Nnge {
        let boxes = model.exemplars.len();
        let all_attributes = vec![true; data.attributes.len()];
        let mut judge =
            Judge { pruning: self, model: &model, data, rankings: FxHashMap::default() };
        let search = Search {
            population: self.population.0,
            generations: self.generations.0,
            patience: self.patience.0,
        };
        // A box of a single row is more often noise than a rule.
        let mut guess: Vec<bool> =
            model.exemplars.iter().map(|exemplar| exemplar.members.len() > 1).collect();
        guess.extend(all_attributes.iter().filter(|_| attributes_too));
        let kept = search.maximise(guess, &mut seed.stream(), |bits| {
            judge.fitness(
                &bits[..boxes],
                if attributes_too { &bits[boxes..] } else { &all_attributes },
            )
        });
        let mut keeps = kept.into_iter();
        model.exemplars.retain(|_| keeps.next() == Some(true));
        model
            .weights
            .iter_mut()
            .zip(keeps)
            .filter(|(_, kept)| !kept)
            .for_each(|(weight, _)| *weight = 0.0);
        model
    }
}

struct Judge<'a> {
    pruning: Pruning,
    model: &'a Nnge,
    data: &'a Dataset,
    /// For a set of attributes, each row's nearest boxes.
    rankings: FxHashMap<Vec<bool>, Vec<Vec<u32>>>,
}

impl Judge<'_> {
    fn fitness(&mut self, boxes: &[bool], attributes: &[bool]) -> f64 {
        if !boxes.contains(&true) || !attributes.contains(&true) {
            return f64::NEG_INFINITY;
        }
        if !self.rankings.contains_key(attributes) {
            if self.rankings.len() == REMEMBERED_SETS {
                self.rankings.clear();
            }
            let ranking = (0..self.data.rows.len())
                .map(|row| self.nearest(row, attributes, REMEMBERED, |_| true))
                .collect();
            self.rankings.insert(attributes.to_vec(), ranking);
        }
        let mut score = 0.0;
        for (number, (row, ranking)) in
            self.data.rows.iter().zip(&self.rankings[attributes]).enumerate()
        {
            let remembered = ranking.iter().copied().find(|&exemplar| boxes[exemplar as usize]);
            let Some(nearest) = remembered
                .or_else(|| self.nearest(number, attributes, 1, |exemplar| boxes[exemplar]).pop())
            else {
                continue;
            };
            let answer = self.model.exemplars[nearest as usize].class;
            score += match (self.pruning.fitness, row.regrets.get(answer)) {
                (Fitness::Regret, Some(regret)) => 1.0 / (1.0 + regret),
                _ => f64::from(u8::from(answer == row.class)),
            };
        }
        let removed = boxes.iter().filter(|&&kept| !kept).count() as f64 / boxes.len() as f64;
        self.pruning.lambda.0 * score / self.data.rows.len() as f64
            + (1.0 - self.pruning.lambda.0) * removed
    }

    /// The `count` nearest boxes that may speak for a row, nearest first.
    fn nearest(
        &self,
        row: usize,
        attributes: &[bool],
        count: usize,
        is_kept: impl Fn(usize) -> bool,
    ) -> Vec<u32> {
        let mut used: Vec<usize> =
            (0..attributes.len()).filter(|&attribute| attributes[attribute]).collect();
        // The weightiest attributes rule a box out soonest.
        used.sort_by(|&a, &b| self.model.weights[b].total_cmp(&self.model.weights[a]));
        let mut nearest: Vec<(f64, u32)> = Vec::with_capacity(count + 1);
        for (number, exemplar) in self.model.exemplars.iter().enumerate() {
            if !is_kept(number) || (self.pruning.leave_one_out && exemplar.members == [row]) {
                continue;
            }
            let limit = nearest.get(count - 1).map_or(f64::INFINITY, |last| last.0);
            let add = |sum: f64, &attribute: &usize| {
                Some(sum + self.model.term(exemplar, &self.data.rows[row].values, attribute))
                    .filter(|&sum| sum < limit)
            };
            if let Some(distance) = used.iter().try_fold(0.0, add) {
                nearest.insert(
                    nearest.partition_point(|other| other.0 <= distance),
                    (distance, number as u32),
                );
                nearest.truncate(count);
            }
        }
        nearest.into_iter().map(|(_, number)| number).collect()
    }
}
