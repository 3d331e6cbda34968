//! Opening and decoding input files: the one layer under every reader.

mod bundle;
mod date;
mod dialect;
mod fields;
mod header;
mod line;
mod lines;
mod names;
mod number;
mod row;
mod table;

use std::collections::BTreeMap;

pub(crate) use bundle::{each_member, is_bundle};
pub(crate) use date::DateOrder;
pub(crate) use dialect::{Columns, Dialect, TimeUnit};
pub(crate) use header::{Column, Header, MACHINE, is_unnamed, plain, words};
pub(crate) use line::Line;
pub(crate) use lines::Lines;
pub(crate) use names::{NameIndex, Names, likeness};
pub(crate) use number::DecimalMark;
pub(crate) use row::{Row, is_number_like, is_time_like};
pub(crate) use table::Table;

use crate::base::units::Time;

/// Times that all lie beyond this are taken for Unix times.
pub(crate) const UNIX_LIKE: Time = Time::YEAR.times(10);

/// How many rows a reader merged, skipped or repaired, by what happened to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Repairs(BTreeMap<&'static str, u64>);

impl Repairs {
    pub(crate) fn add(&mut self, what: &'static str, count: u64) {
        if count > 0 {
            *self.0.entry(what).or_default() += count;
        }
    }

    /// Warns of numbers that were read as seconds, but from `earliest` to `latest` all look like dates.
    pub(crate) fn doubt_clock(&mut self, earliest: Time, latest: Time) {
        let all_in = |range: std::ops::Range<f64>| {
            range.contains(&earliest.as_secs()) && range.contains(&latest.as_secs())
        };
        self.add(
            "clocks read as seconds that may be a spreadsheet's days (time_unit settles it)",
            all_in(34_700.0..50_000.0).into(),
        );
        self.add(
            "clocks read as seconds that may be dates (write those as 2024-01-31)",
            all_in(19_900_101.0..20_500_000.0).into(),
        );
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.iter().for_each(|(what, count)| self.add(what, count));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().map(|(&what, &count)| (what, count))
    }
}

/// The first of some keys that a scenario gives.
pub(crate) fn first_given(
    keys: impl IntoIterator<Item = (&'static str, bool)>,
) -> Option<&'static str> {
    keys.into_iter().find(|key| key.1).map(|key| key.0)
}

/// Refuses the first of the `given` keys of a scenario's table that is not `useful` to a format.
pub(crate) fn check_keys(
    table: &str,
    format: impl serde::Serialize,
    given: impl IntoIterator<Item = (&'static str, bool)>,
    useful: &[&str],
) -> Result<(), String> {
    let idle = first_given(given.into_iter().filter(|(key, _)| !useful.contains(key)));
    idle.map_or(Ok(()), |key| {
        Err(format!(
            "the file has the format {}, which has no use for {table}.{key}",
            serde_json::json!(format)
        ))
    })
}
