//! Opening and decoding input files: the one layer under every reader.

mod lines;
mod names;
mod number;
mod table;

use std::collections::BTreeMap;

pub(crate) use lines::{Line, Lines};
pub(crate) use names::{NameIndex, Names};
pub(crate) use table::{Column, Table};

/// How many rows a reader merged, skipped or repaired, by what happened to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Repairs(BTreeMap<&'static str, u64>);

impl Repairs {
    pub(crate) fn add(&mut self, what: &'static str, count: u64) {
        if count > 0 {
            *self.0.entry(what).or_default() += count;
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().map(|(&what, &count)| (what, count))
    }
}
