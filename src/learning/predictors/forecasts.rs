//! Feeds a predictor its samples, and keeps each forecast until there is news.

use std::sync::{Mutex, MutexGuard, OnceLock};

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::uptime::Uptime;
use super::{Curve, Past, Survival};
use crate::base::guard::Failure;
use crate::base::units::Time;

pub(crate) struct Forecasts {
    predictor: Box<dyn Survival>,
    past: Past,
    curves: Vec<OnceLock<Curve>>,
    /// Machines that were up for the whole history differ only in their uptimes, and share these.
    unbroken: Mutex<FxHashMap<Uptime, Curve>>,
}

impl Clone for Forecasts {
    fn clone(&self) -> Self {
        Self {
            predictor: dyn_clone::clone_box(&*self.predictor),
            past: self.past.clone(),
            curves: self.curves.clone(),
            unbroken: Mutex::default(),
        }
    }
}

impl Forecasts {
    pub(super) fn new(predictor: Box<dyn Survival>, past: Past) -> Self {
        let curves = (0..past.machines()).map(|_| OnceLock::new()).collect();
        Self { predictor, past, curves, unbroken: Mutex::default() }
    }

    /// Takes a sample, given when each machine that is up came up.
    pub(crate) fn sample(
        &mut self,
        now: Time,
        up_since: impl Iterator<Item = Option<Time>>,
    ) -> Result<(), Failure> {
        self.past.sample(now, up_since);

        self.curves.fill_with(OnceLock::new);
        self.unbroken().clear();
        self.predictor.observe(&self.past)
    }

    /// Drops the forecast of a machine that has gone down.
    pub(crate) fn forget(&mut self, machine: usize) {
        self.curves[machine].take();
    }

    /// `None` for a machine that is down, which `up_since` tells.
    pub(crate) fn curve(
        &self,
        machine: usize,
        up_since: impl FnOnce() -> Option<Time>,
    ) -> Option<&Curve> {
        let known = &self.curves[machine];
        known
            .get()
            .or_else(|| up_since().map(|since| known.get_or_init(|| self.work_out(machine, since))))
    }

    pub(crate) fn prefetch(&self, machine: usize) {
        prefetch_index(&self.curves, machine);
    }

    fn unbroken(&self) -> MutexGuard<'_, FxHashMap<Uptime, Curve>> {
        self.unbroken.lock().expect("no holder panics")
    }

    fn work_out(&self, machine: usize, up_since: Time) -> Curve {
        let subject = self.past.subject(machine, up_since);
        let (uptime, own) =
            (self.past.uptimes.uptime(subject), || self.predictor.curve(&self.past, subject));
        if !subject.fresh
            && uptime.steps + 1 >= self.past.history.len()
            && self.predictor.knows_only_history()
        {
            self.unbroken().entry(uptime).or_insert_with(own).clone()
        } else {
            own()
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::rng::Seed;
    use crate::learning::predictors::{JaccardSurvival, Sampling};

    #[test]
    fn a_shared_curve_is_the_machines_own() {
        let (machines, stream) = (60, &mut Seed::new(1).stream());
        let past = Past::new(machines, Sampling { step: Time::HOUR, samples: 16 });
        let mut forecasts = Forecasts::new(Box::new(JaccardSurvival::new(2, 10.0, 5.0)), past);
        let (mut up_since, mut shared) = (vec![Some(Time::ZERO); machines], 0);
        for now in (0..100).map(|hour| Time::HOUR.times(hour)) {
            for since in &mut up_since {
                if stream.random_bool(if since.is_some() { 0.04 } else { 0.5 }) {
                    *since = stream.random_bool(0.5).then_some(now);
                }
            }
            forecasts.sample(now, up_since.iter().copied()).unwrap();
            for (machine, &since) in up_since.iter().enumerate() {
                let Forecasts { predictor, past, .. } = &forecasts;
                let own = since.map(|since| predictor.curve(past, past.subject(machine, since)));
                let given = forecasts.curve(machine, || since);
                assert_eq!(given.map(Curve::points), own.as_ref().map(Curve::points));
            }
            shared += forecasts.unbroken().len();
        }
        assert!(shared > 100);
    }
}
