//! When machines are up: recorded traces, models of them, and their replay.

mod availability;
mod avt;
mod csv;
mod model;
mod timeline;

use std::path::Path;

pub(crate) use availability::{AtEnd, Availability, Source};
pub(crate) use model::{MODEL_LIMIT, Model};
pub(crate) use timeline::Timeline;

use crate::error::{Error, Result};
use crate::input::{Line, Lines, Names, Repairs};
use crate::limits;
use crate::units::Time;

const ARCHIVE: &str = "https://pbg.cs.illinois.edu/availability/availability-0.3.tar.bz2";
/// Generated machines carry this in their names, so that a trace stays labelled in any file.
const SYNTHETIC: &str = "synthetic-";

/// The part of a trace to use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cut {
    pub(crate) from: Time,
    pub(crate) length: Option<Time>,
    /// Whether machines that are never up in it are left out.
    pub(crate) only_seen: bool,
}

/// A half-open stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Interval {
    pub(crate) start: Time,
    pub(crate) end: Time,
}

impl Interval {
    pub(crate) fn length(self) -> Time {
        self.end - self.start
    }
}

/// Joins sorted intervals that touch or overlap, and drops empty ones.
fn joined(intervals: impl Iterator<Item = Interval>) -> impl Iterator<Item = Interval> {
    let mut intervals = intervals.filter(|interval| interval.start < interval.end).peekable();
    std::iter::from_fn(move || {
        let mut whole = intervals.next()?;
        while let Some(more) = intervals.next_if(|next| next.start <= whole.end) {
            whole.end = whole.end.max(more.end);
        }
        Some(whole)
    })
}

/// The up intervals of each machine over `[0, end)`: sorted, and none touching another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trace {
    pub(crate) names: Names,
    pub(crate) end: Time,
    pub(crate) repairs: Repairs,
    intervals: Vec<Interval>,
    /// Machine `m` owns `intervals[first[m]..first[m + 1]]`.
    first: Vec<usize>,
}

impl Trace {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        if let Some(name) = path
            .file_name()
            .filter(|&name| !path.exists() && (name == "microsoft.avt" || name == "pl-app.avt"))
        {
            return Err(Error::in_file(
                path,
                format!(
                    "no such file. It is availability-0.3/traces/{} in Brighten Godfrey's archive, {ARCHIVE}",
                    name.display()
                ),
            ));
        }
        let mut lines = Lines::open(path)?;
        let trace = if avt::is_avt(&mut lines)? { avt::read(lines)? } else { csv::read(lines)? };
        if trace.end == Time::ZERO {
            return Err(Error::in_file(path, "the trace holds no up interval"));
        }
        Ok(trace)
    }

    /// Gathers each machine's sorted intervals, cut to `[0, end)`.
    pub(crate) fn gather<I: Iterator<Item = Interval>>(
        names: Names,
        end: Time,
        mut intervals_of: impl FnMut(usize) -> I,
    ) -> Self {
        let (mut intervals, mut first) = (Vec::new(), vec![0]);
        for machine in 0..names.len() {
            let inside = intervals_of(machine).take_while(|up| up.start < end);
            intervals.extend(joined(
                inside.map(|up| Interval { start: up.start.max(Time::ZERO), end: up.end.min(end) }),
            ));
            first.push(intervals.len());
        }
        Self { names, end, repairs: Repairs::default(), intervals, first }
    }

    pub(crate) fn cut(self, cut: Cut) -> Result<Self, String> {
        if cut == Cut::default() {
            return Ok(self);
        }
        let end = cut.length.map_or(self.end, |length| cut.from + length);
        if cut.from >= self.end || end > self.end {
            return Err(format!(
                "trace.from and trace.length reach past the end of the trace, at {} s ({})",
                self.end,
                self.end.readable()
            ));
        }
        let part = self.part(cut.from, end, cut.only_seen);
        if part.intervals.is_empty() {
            Err("no machine is up in the part that trace.from and trace.length give".to_owned())
        } else {
            Ok(Self { repairs: self.repairs, ..part })
        }
    }

    /// The stretch from `from` to `end`, with its times counted from `from`.
    pub(crate) fn part(&self, from: Time, end: Time, only_seen: bool) -> Self {
        let is_seen = |machine: usize| {
            self.intervals(machine).iter().any(|up| up.start < end && up.end > from)
        };
        let kept: Vec<usize> =
            (0..self.machines()).filter(|&machine| !only_seen || is_seen(machine)).collect();
        let shifted = |machine: usize| {
            self.intervals(kept[machine])
                .iter()
                .map(|up| Interval { start: up.start - from, end: up.end - from })
        };
        Self::gather(
            kept.iter().map(|&machine| self.names.get(machine)).collect(),
            end - from,
            shifted,
        )
    }

    pub(crate) fn is_synthetic(&self) -> bool {
        self.names.iter().all(|name| name.starts_with(SYNTHETIC))
    }

    pub(crate) fn machines(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn intervals(&self, machine: usize) -> &[Interval] {
        &self.intervals[self.first[machine]..self.first[machine + 1]]
    }
}

/// Collects a file's intervals in any order.
#[derive(Default)]
struct TraceBuilder {
    rows: Vec<(u32, Interval)>,
    end: Time,
}

impl TraceBuilder {
    fn add(&mut self, line: &Line, machine: usize, start: Time, end: Time) -> Result<()> {
        if end < start {
            return Err(
                line.error(format!("the interval ends at {end} s, before its start at {start} s"))
            );
        }
        line.within_limit(machine, limits::MACHINES, "machines")?;
        line.within_limit(self.rows.len(), limits::INTERVALS, "intervals")?;
        self.rows.push((machine as u32, Interval { start, end }));
        self.end = self.end.max(end);
        Ok(())
    }

    fn finish(mut self, names: Names) -> Trace {
        self.rows.sort_unstable();
        let mut rest = self.rows.as_slice();
        let mut trace = Trace::gather(names, self.end, |machine| {
            let own = rest.iter().take_while(|row| row.0 as usize == machine).count();
            rest.split_off(..own).unwrap_or_default().iter().map(|row| row.1)
        });
        let empty = self.rows.iter().filter(|row| row.1.length() == Time::ZERO).count();
        trace.repairs.add("empty intervals skipped", empty as u64);
        trace.repairs.add(
            "touching or overlapping intervals merged",
            (self.rows.len() - empty - trace.intervals.len()) as u64,
        );
        trace
    }
}
