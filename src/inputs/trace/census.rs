//! How many of a trace's machines exist at a time.
//!
//! A long trace spans generations of machines. One is taken to exist from when it is first up until it
//! is last up; outside that it has not been bought yet, or has been retired.

use super::{Interval, Trace};
use crate::base::units::Time;

pub(crate) struct Census {
    /// Each change in order of time, with the number of machines from then on.
    counts: Vec<(Time, usize)>,
}

impl Census {
    pub(crate) fn of(trace: &Trace, machines: impl Iterator<Item = usize>) -> Self {
        let life = |machine| {
            let own = trace.intervals(machine);
            Some([(own.first()?.start, 1), (own.last()?.end, -1)])
        };
        let mut changes: Vec<(Time, isize)> = machines.filter_map(life).flatten().collect();
        changes.sort_unstable();
        let instants = changes.chunk_by(|a, b| a.0 == b.0);
        let counts = instants.scan(0, |count, instant| {
            *count += instant.iter().map(|change| change.1).sum::<isize>();
            Some((instant[0].0, *count as usize))
        });
        Self { counts: counts.collect() }
    }

    pub(crate) fn at(&self, time: Time) -> usize {
        let passed = self.counts.partition_point(|change| change.0 <= time);
        passed.checked_sub(1).map_or(0, |last| self.counts[last].1)
    }

    pub(crate) fn peak(&self) -> usize {
        self.counts.iter().map(|change| change.1).max().unwrap_or(0)
    }

    /// The longest stretch throughout which at least so many exist.
    pub(crate) fn longest_with(&self, least: usize) -> Option<Interval> {
        let stretches: Vec<_> =
            self.counts.chunk_by(|a, b| (a.1 >= least) == (b.1 >= least)).collect();
        let spans = stretches.windows(2).filter(|pair| pair[0][0].1 >= least);
        spans
            .map(|pair| Interval { start: pair[0][0].0, end: pair[1][0].0 })
            .max_by_key(|span| span.length())
    }
}
