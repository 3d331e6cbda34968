//! Builds a training set by best selection.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Candidates, Churn, Features, Mix, Selector, best, cases, features};
use crate::base::guard::{Failure, Guard};
use crate::base::rng::Seed;
use crate::base::units::Time;
use crate::learning::classifiers::{Dataset, Learner, Model, Row};
use crate::learning::predictors::PredictorMaker;
use crate::simulation::engine::{Simulation, World};
use crate::simulation::model::{Rules, View};
use crate::simulation::policies::Policy;

/// Events are labelled about this often in a case, evenly by the tasks started. Neighbouring
/// events are nearly alike, so more cases teach more than more events.
const EVENTS_PER_CASE: usize = 5;

pub(crate) type OwnWorlds<'a> = Box<dyn Fn(Seed) -> Option<World> + Sync + 'a>;

pub(crate) struct Training<'a> {
    pub(crate) candidates: Candidates,
    pub(crate) features: Features,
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
    pub(crate) guard: Guard,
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
    pub(crate) fn events(&self, mix: Mix) -> Result<Vec<Event>, Failure> {
        // The cases after one that fails are not begun, as each might wait for the timeout too.
        // Those before it are, so that the failure reported does not depend on the threads.
        let first_failure = AtomicUsize::new(usize::MAX);
        let of_case = |case| {
            if first_failure.load(Relaxed) < case {
                return Ok(Vec::new());
            }
            self.events_of(mix, case).map_err(|failure| {
                first_failure.fetch_min(case, Relaxed);
                Failure { at: Time::ZERO, ..failure.within(&format!("in training case {case}")) }
            })
        };
        let by_case: Vec<_> = (0..self.cases).into_par_iter().map(of_case).collect();
        Ok(by_case.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn events_of(&self, mix: Mix, case: usize) -> Result<Vec<Event>, Failure> {
        let seed = self.seed.of(&mix.seed_name()).at(case);
        let own = self.own.as_ref().and_then(|draw| draw(seed));
        let world = own.map_or_else(
            || cases::draw(&self.churn, mix, seed),
            |own| cases::from_own(own, &self.churn, mix, seed),
        );
        let stride = world.workload.tasks.len().div_ceil(EVENTS_PER_CASE);
        let (sigma, mut doubt) = (self.doubt, best::Doubt::new(world.workload.tasks.len(), seed));
        let (candidates, features) = (self.candidates.clone(), self.features.clone());
        let mut simulation = self.simulation(&world);
        self.guard_of_cases().supervise(move || {
            let (mut events, mut due, mut choice) = (Vec::new(), 0, 0);
            let mut labeller = Selector::new(candidates.clone(), |view: &View| {
                let waiting = view.pending_count() + view.queued_count();
                let started = view.arrived() - waiting;
                if started >= due && waiting > 1 {
                    due = started + stride;
                    if sigma > 0.0 {
                        doubt.set_sigma(libm::hypot(sigma, features::expected_error(view)));
                    }
                    let makespans = best::makespans(view, &candidates, &doubt)?;
                    choice = best::winner(&makespans);
                    if makespans.iter().any(|&makespan| makespan != makespans[0]) {
                        events.push(Event { case, features: features.describe(view), makespans });
                    }
                }
                Ok(choice)
            });
            while let Some(mut plan) = simulation.next_decision() {
                labeller.decide(&mut plan);
            }
            drop(labeller);
            simulation.check().map(|()| events)
        })
    }

    pub(super) fn simulation(&self, world: &World) -> Simulation {
        Simulation::new(world, self.rules, self.predictor.as_ref())
    }

    pub(super) fn guard_of_cases(&self) -> Guard {
        let has_own_predictor = self.predictor.as_ref().is_some_and(|predictor| predictor.is_users);
        self.guard.only_if(has_own_predictor || super::has_users_code(&self.candidates))
    }

    pub(crate) fn fit(&self, learner: &Learner, data: &Dataset) -> Result<Model, Failure> {
        self.fit_with(learner, data, self.seed.of("fit"))
    }

    /// Near ties are noise to learn from. The majority is a baseline, and so counts every row.
    pub(crate) fn fit_with(
        &self,
        learner: &Learner,
        data: &Dataset,
        seed: Seed,
    ) -> Result<Model, Failure> {
        match learner {
            Learner::Majority => learner.fit(data, seed, self.guard),
            _ => learner.fit(&data.without_near_ties(self.margin), seed, self.guard),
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
            attributes: self.features.attributes(),
            classes: self.candidates.iter().map(|candidate| candidate.label.to_string()).collect(),
            rows: events.into_iter().map(row).collect(),
        }
    }
}
