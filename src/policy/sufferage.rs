//! Sufferage (Maheswaran et al. 1999): first the task that would suffer most on its second-best machine.

use super::{Policy, batch, greedy};
use crate::state::{Offer, Plan};
use crate::units::Time;

pub(crate) struct Sufferage;

impl Policy for Sufferage {
    fn decide(&mut self, plan: &mut Plan) {
        let tasks = batch(plan);
        greedy::map_by(plan, tasks, sufferage);
    }
}

fn sufferage(offers: &[Offer]) -> Time {
    offers.get(1).map_or(Time::ZERO, |second| second.completion - offers[0].completion)
}
