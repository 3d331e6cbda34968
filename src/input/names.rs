//! The names of machines and tasks, kept compactly.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Names by number, in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }

    pub(crate) fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        names.into_iter().for_each(|name| all.push(name.as_ref()));
        all
    }
}

/// Numbers distinct names in order of first appearance.
#[derive(Default)]
pub(crate) struct NameIndex {
    names: Names,
    numbers: HashTable<u32>,
}

impl NameIndex {
    pub(crate) fn of(names: &Names) -> Self {
        let mut index = Self::default();
        for name in names.iter() {
            index.insert(name);
        }
        index
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.numbers
            .find(FxBuildHasher.hash_one(name), |&number| self.names.get(number as usize) == name)
            .map(|&number| number as usize)
    }

    /// The name's number, and whether the name is new.
    pub(crate) fn insert(&mut self, name: &str) -> (usize, bool) {
        if let Some(number) = self.find(name) {
            return (number, false);
        }
        let number = self.names.len();
        self.names.push(name);
        self.numbers.insert_unique(FxBuildHasher.hash_one(name), number as u32, |&number| {
            FxBuildHasher.hash_one(self.names.get(number as usize))
        });
        (number, true)
    }

    pub(crate) fn into_names(self) -> Names {
        self.names
    }
}
