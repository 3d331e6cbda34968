//! Builds a training set by best selection.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Candidate, Churn, Mix, Selector, best, cases, features};
use crate::base::rng::Seed;
use crate::base::units::Time;
use crate::learning::classifiers::{Dataset, Learner, Model, Row};
use crate::learning::predictors::PredictorMaker;
use crate::simulation::engine::{Rules, World, simulate};
use crate::simulation::model::View;

/// Events are labelled about this often in a case, evenly by the tasks started. Neighbouring
/// events are nearly alike, so more cases teach more than more events.
const EVENTS_PER_CASE: usize = 5;

pub(crate) type OwnWorlds<'a> = Box<dyn Fn(Seed) -> Option<World> + Sync + 'a>;

pub(crate) struct Training<'a> {
    pub(crate) candidates: Arc<[Candidate]>,
    pub(crate) rules: Rules,
    pub(crate) predictor: Option<PredictorMaker>,
    pub(crate) churn: Churn,
    /// Draws the user's own worlds, to take the cases' tasks and machines from.
    pub(crate) own: Option<OwnWorlds<'a>>,
    pub(crate) cases: usize,
    /// Sigma of the factors on run times under which the candidates are compared.
    pub(crate) doubt: f64,
    /// The lead over the next candidate under which a label is a near tie.
    pub(crate) margin: f64,
    pub(crate) seed: Seed,
}

/// A labelled scheduling event.
#[derive(Clone)]
pub(crate) struct Event {
    pub(crate) case: usize,
    pub(crate) features: Vec<f64>,
    /// For each candidate.
    pub(crate) makespans: Vec<Time>,
}

impl Training<'_> {
    /// Events on which all candidates tie teach nothing, and are left out.
    pub(crate) fn events(&self, mix: Mix) -> Vec<Event> {
        (0..self.cases).into_par_iter().flat_map_iter(|case| self.events_of(mix, case)).collect()
    }

    fn events_of(&self, mix: Mix, case: usize) -> Vec<Event> {
        let seed = self.seed.of(&mix.seed_name()).at(case);
        let own = self.own.as_ref().and_then(|draw| draw(seed));
        let world = own.map_or_else(
            || cases::draw(&self.churn, mix, seed),
            |own| cases::from_own(own, &self.churn, mix, seed),
        );
        let stride = world.workload.tasks.len().div_ceil(EVENTS_PER_CASE);
        let mut doubt = best::Doubt::new(world.workload.tasks.len(), seed);
        let (mut events, mut due, mut choice) = (Vec::new(), 0, 0);
        let mut labeller = Selector::new(self.candidates.clone(), |view: &View| {
            let waiting = view.pending_count() + view.queued_count();
            let started = view.arrived() - waiting;
            if started >= due && waiting > 1 {
                due = started + stride;
                if self.doubt > 0.0 {
                    doubt.set_sigma(libm::hypot(self.doubt, features::expected_error(view)));
                }
                let makespans =
                    best::makespans(view, &self.candidates, self.rules.reschedule, &doubt);
                choice = best::winner(&makespans);
                if makespans.iter().any(|&makespan| makespan != makespans[0]) {
                    events.push(Event { case, features: features::describe(view), makespans });
                }
            }
            choice
        });
        simulate(
            &world,
            &Rules { keeps_schedule: false, ..self.rules },
            &mut labeller,
            self.predictor.as_ref(),
        );
        drop(labeller);
        events
    }

    pub(crate) fn fit(&self, classifier: Learner, data: &Dataset) -> Model {
        self.fit_with(classifier, data, self.seed.of("fit"))
    }

    /// Near ties are noise to learn from. The majority is a baseline, and so counts every row.
    pub(crate) fn fit_with(&self, classifier: Learner, data: &Dataset, seed: Seed) -> Model {
        match classifier {
            Learner::Majority => classifier.fit(data, seed),
            _ => classifier.fit(&data.without_near_ties(self.margin), seed),
        }
    }

    pub(crate) fn dataset<'a>(&self, events: impl IntoIterator<Item = &'a Event>) -> Dataset {
        let row = |event: &Event| {
            let class = best::winner(&event.makespans);
            let least = event.makespans[class].max(Time::TICK).as_f64();
            let regrets = event
                .makespans
                .iter()
                .map(|makespan| (makespan.as_f64() / least - 1.0).max(0.0))
                .collect();
            Row { values: event.features.clone(), class, regrets, group: event.case }
        };
        Dataset {
            attributes: features::attributes(),
            classes: self.candidates.iter().map(|candidate| candidate.label.to_string()).collect(),
            rows: events.into_iter().map(row).collect(),
        }
    }
}
