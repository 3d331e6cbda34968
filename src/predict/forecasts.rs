//! Feeds a predictor its samples, and keeps each forecast until there is news.

use std::cell::OnceCell;

use super::{Curve, Past, Survival};
use crate::units::Time;

pub(crate) struct Forecasts {
    predictor: Box<dyn Survival>,
    past: Past,
    curves: Vec<OnceCell<Curve>>,
}

impl Forecasts {
    pub(super) fn new(predictor: Box<dyn Survival>, past: Past) -> Self {
        Self { predictor, curves: (0..past.machines()).map(|_| OnceCell::new()).collect(), past }
    }

    /// Takes a sample, given when each machine that is up came up.
    pub(crate) fn sample(&mut self, now: Time, up_since: impl Iterator<Item = Option<Time>>) {
        self.past.sample(now, up_since);
        self.predictor.observe(&self.past);
        self.curves.fill_with(OnceCell::new);
    }

    /// Drops the forecast of a machine that has gone down.
    pub(crate) fn forget(&mut self, machine: usize) {
        self.curves[machine].take();
    }

    pub(crate) fn curve(&self, machine: usize, up_since: Time) -> &Curve {
        self.curves[machine]
            .get_or_init(|| self.predictor.curve(&self.past, self.past.subject(machine, up_since)))
    }
}
