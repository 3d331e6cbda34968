//! Runs whichever candidate a chooser picks.

use super::Candidates;
use crate::base::guard::Failure;

use crate::simulation::model::View;
use crate::simulation::plan::Plan;
use crate::simulation::policies::Policy;

/// Chooses at its first decision and at each pass. If no task is waiting then, or no machine is up,
/// there is nothing to choose on, and the choice falls to the next decision at which there is.
pub(super) struct Selector<C> {
    candidates: Candidates,
    choose: C,
    chosen: Option<(usize, Box<dyn Policy>)>,
    is_due: bool,
}

impl<C: FnMut(&View) -> Result<usize, Failure>> Selector<C> {
    pub(super) fn new(candidates: Candidates, choose: C) -> Self {
        Self { candidates, choose, chosen: None, is_due: true }
    }
}

impl<C: FnMut(&View) -> Result<usize, Failure>> Policy for Selector<C> {
    fn decide(&mut self, plan: &mut Plan) {
        self.is_due |= plan.is_pass();
        if self.is_due && plan.pending_count() + plan.queued_count() > 0 && plan.up_count() > 0 {
            self.is_due = false;
            let choice = match (self.choose)(plan) {
                Ok(choice) => choice,
                Err(failure) => return plan.fail(failure.cause),
            };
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
