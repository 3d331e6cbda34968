//! A synthetic owner's day, fitted to no data. Trace time 0 is midnight before a Monday.

use std::sync::Arc;

use rand::RngExt;

use super::Step;
use crate::base::checked::Share;
use crate::base::distribution::Distribution;
use crate::base::rng::Seed;
use crate::base::units::Time;

/// How long an owner keeps at one thing.
const SPELL: Time = Time::MINUTE.times(30);

/// Is at the machine for about nine hours of each working day, and leaves it to the grid otherwise.
#[derive(Clone)]
pub(crate) struct Owner {
    /// What is left to the grid in each spell.
    pub(crate) share: Arc<Distribution<Share>>,
    pub(crate) seed: Seed,
}

impl Owner {
    /// From the start of the day of `time` on.
    pub(super) fn from(self, time: Time) -> impl Iterator<Item = Step> {
        let days = time.steps(Time::DAY)..=Time::LIMIT.times(2).steps(Time::DAY);
        days.filter(|day| day % 7 < 5).flat_map(move |day| self.day(day))
    }

    fn day(&self, day: i64) -> Vec<Step> {
        let usual_hour = self.seed.stream().random_range(7.5..9.5);
        let stream = &mut self.seed.at(day as usize).stream();
        let hour = usual_hour + stream.random_range(-0.5..0.5);
        let arrival = Time::DAY.times(day) + Time::HOUR.scaled(hour).ceil_to(Time::MINUTE);
        let spells = stream.random_range(16..=20);
        let step = |spell| {
            let share = if spell < spells { self.share.draw(stream).min(1.0) } else { 1.0 };
            (arrival + SPELL.times(spell), share)
        };
        (0..=spells).map(step).collect()
    }
}
