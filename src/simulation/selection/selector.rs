//! Runs whichever candidate a chooser picks.

use std::sync::Arc;

use super::Candidate;

use crate::simulation::model::{Plan, View};
use crate::simulation::policies::Policy;

/// Chooses at its first decision and at each pass. If no task is waiting then, or no machine is up,
/// there is nothing to choose on, and the choice falls to the next decision at which there is.
pub(crate) struct Selector<C> {
    candidates: Arc<[Candidate]>,
    choose: C,
    chosen: Option<(usize, Box<dyn Policy>)>,
    is_due: bool,
}

impl<C: FnMut(&View) -> usize> Selector<C> {
    pub(crate) fn new(candidates: Arc<[Candidate]>, choose: C) -> Self {
        Self { candidates, choose, chosen: None, is_due: true }
    }
}

impl<C: FnMut(&View) -> usize> Policy for Selector<C> {
    fn decide(&mut self, plan: &mut Plan) {
        self.is_due |= plan.is_pass();
        if self.is_due && plan.pending_count() + plan.queued_count() > 0 && plan.up_count() > 0 {
            self.is_due = false;
            let choice = (self.choose)(plan);
            plan.record_choice(&self.candidates[choice].label);
            if self.chosen.as_ref().is_none_or(|chosen| chosen.0 != choice) {
                self.chosen = Some((choice, (self.candidates[choice].make)()));
            }
        }
        if let Some((_, policy)) = &mut self.chosen {
            policy.decide(plan);
        }
    }
}
