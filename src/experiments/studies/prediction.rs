//! The experiment of Rahman et al. (2010), with the measures that a scheduler cares about besides.

use rayon::prelude::*;

use super::scorer::Scorer;
use super::scores::{StateScore, SurvivalScore};
use serde::{Deserialize, Serialize};

use crate::base::limits;
use crate::base::units::Time;
use crate::experiments::runs::Progress;
use crate::experiments::scenario::{Built, Catalog, Entry, Fault, Setup, at_most};
use crate::learning::predictors::PredictorMaker;

const BASELINE: &str = "right-now";

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Scored {
    pub(crate) label: String,
    pub(crate) states: StateScore,
    pub(crate) survival: Vec<SurvivalScore>,
    /// For a predictor with a window, its score at each of the study's windows.
    pub(crate) by_window: Vec<StateScore>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct PredictionStudy {
    pub(crate) swept: Vec<String>,
    /// The same, with their keys.
    pub(crate) point: String,
    /// Where availability comes from, in words.
    pub(crate) trace: String,
    pub(crate) machines: usize,
    pub(crate) step: Time,
    pub(crate) windows: Vec<usize>,
    pub(crate) horizons: Vec<Time>,
    /// The baseline is among them.
    pub(crate) predictors: Vec<Scored>,
}

impl PredictionStudy {
    pub(crate) fn run(
        setup: &Setup,
        swept_keys: &[String],
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<Self, Fault> {
        let (settings, sampling) = (&setup.settings.prediction, setup.rules.sampling);
        let (availability, end) = setup.grid.whole_trace(setup.replication_seed(0))?;
        if end <= sampling.step.times(sampling.samples as i64) {
            return Err(Fault::at(
                "prediction.history",
                format!(
                    "the trace is {} long, which leaves nothing to predict after {} of history",
                    end.readable(),
                    settings.history.0.readable()
                ),
            ));
        }
        at_most(
            "prediction.step",
            (end.steps(sampling.step) as usize).saturating_mul(availability.machines()),
            limits::SAMPLES,
            "samples",
        )?;
        let windows: Vec<usize> = settings.windows.iter().map(|window| window.0).collect();
        let horizons: Vec<Time> = settings.horizons.iter().map(|horizon| horizon.0).collect();
        let entrants = entrants(setup, catalog)?;
        let resized: Vec<Vec<PredictorMaker>> = entrants
            .iter()
            .map(|entrant| with_windows(&entrant.resolved, &windows, catalog))
            .collect::<Result<_, _>>()?;
        progress.begin(entrants.len(), 0);
        progress.stage("scoring predictors");
        let scorer = Scorer::new(availability, sampling, end);
        let score = |(entrant, resized): (&Built<PredictorMaker>, &Vec<PredictorMaker>)| {
            let score_windows = || {
                if resized.is_empty() {
                    Vec::new()
                } else {
                    scorer.score_states(&resized.iter().collect::<Vec<_>>(), 1)
                }
            };
            let score_states =
                || scorer.score_states(&[&entrant.item], settings.lookahead.0).remove(0);
            let (survival, (states, by_window)) = rayon::join(
                || scorer.score_survival(&entrant.item, &horizons),
                || rayon::join(score_states, score_windows),
            );
            progress.run_done();
            Scored { label: entrant.label.clone(), states, survival, by_window }
        };
        let predictors = entrants.par_iter().zip(&resized).with_max_len(1).map(score).collect();
        Ok(Self {
            swept: setup.swept.clone(),
            point: crate::experiments::scenario::point_name(swept_keys, &setup.swept),
            trace: setup.grid.trace_name(),
            machines: setup.grid.count(),
            step: sampling.step,
            windows,
            horizons,
            predictors,
        })
    }
}

/// The scenario's predictors, or all if it names none, after the baseline.
fn entrants(setup: &Setup, catalog: &Catalog) -> Result<Vec<Built<PredictorMaker>>, Fault> {
    let forecasting = |built: Built<Option<PredictorMaker>>| {
        Some(Built { item: built.item?, label: built.label, resolved: built.resolved })
    };
    let named = |name: &str| catalog.predictors.build(&Entry::named(name)).map(forecasting);
    let mut entrants: Vec<_> = setup.predictors.iter().cloned().filter_map(forecasting).collect();
    if entrants.is_empty() {
        entrants = catalog
            .predictors
            .kinds
            .iter()
            .filter_map(|kind| named(&kind.about.name).transpose())
            .collect::<Result<_, _>>()?;
    }
    if !entrants.iter().any(|entrant| entrant.resolved.name == BASELINE) {
        entrants.extend(named(BASELINE)?);
    }
    entrants.sort_by_key(|entrant| entrant.resolved.name != BASELINE);
    Ok(entrants)
}

fn with_windows(
    entry: &Entry,
    windows: &[usize],
    catalog: &Catalog,
) -> Result<Vec<PredictorMaker>, Fault> {
    let resized = |&window: &usize| {
        let mut entry = entry.clone();
        entry.parameters.insert("window".to_owned(), (window as i64).into());
        catalog.predictors.build(&entry).map(|built| built.item).transpose()
    };
    windows.iter().filter(|_| entry.parameters.contains_key("window")).filter_map(resized).collect()
}
