//! What a decision costs, by a classifier and by best selection, measured side by side.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use super::{Selector, Training, best, cases, features};
use crate::learning::classifiers::Model;
use crate::simulation::engine::simulate;
use crate::simulation::model::{Plan, Requests, View};

pub(crate) const TIMED_TASKS: usize = 500;
pub(crate) const TIMED_MACHINES: usize = 50;
const REPEATS: usize = 7;

/// Wall-clock microseconds: the least of several tries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// To choose a policy, features included.
    pub(crate) choice: f64,
    /// To choose one and have it map the tasks.
    pub(crate) decision: f64,
}

fn least_time<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let began = Instant::now();
        black_box(work());
        began.elapsed().as_secs_f64() * 1e6
    };
    (0..REPEATS).map(once).fold(f64::INFINITY, f64::min)
}

impl Training<'_> {
    /// The cost of each model, then of best selection, at the first event of one large bag.
    pub(crate) fn costs(&self, models: &[Arc<Model>]) -> Vec<Cost> {
        let costs = RefCell::new(Vec::new());
        let cost = |view: &View, choose: &dyn Fn() -> usize| {
            let (choice, chosen) = (least_time(choose), &self.candidates[choose()]);
            Cost {
                choice,
                decision: choice
                    + least_time(|| {
                        (chosen.make)()
                            .decide(&mut Plan::new(&mut view.fork(), &mut Requests::default()))
                    }),
            }
        };
        let mut timer = Selector::new(self.candidates.clone(), |view: &View| {
            if costs.borrow().is_empty() {
                let learned = models
                    .iter()
                    .map(|model| cost(view, &|| model.classify(&features::describe(view))));
                costs.replace(
                    learned
                        .chain([cost(view, &|| {
                            best::choose(view, &self.candidates, self.rules.reschedule)
                        })])
                        .collect(),
                );
            }
            0
        });
        simulate(
            &cases::bag(TIMED_TASKS, TIMED_MACHINES, self.seed.of("timed")),
            &self.rules,
            &mut timer,
            self.predictor.as_ref(),
        );
        drop(timer);
        costs.into_inner()
    }
}
