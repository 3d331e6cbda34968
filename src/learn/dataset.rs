//! Labelled rows.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Attribute {
    pub(crate) name: String,
    /// The values of a nominal attribute, which rows give by position; none for a numeric one.
    pub(crate) values: Option<Vec<String>>,
}

impl Attribute {
    pub(crate) fn numeric(name: &str) -> Self {
        Self { name: name.to_owned(), values: None }
    }

    pub(crate) fn is_nominal(&self) -> bool {
        self.values.is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    /// NaN where a value is missing.
    pub(crate) values: Vec<f64>,
    pub(crate) class: usize,
    /// What answering each class would cost, as a share above the best; empty if unknown.
    pub(crate) regrets: Vec<f64>,
    /// Rows of one group are never split between training and testing.
    pub(crate) group: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dataset {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) classes: Vec<String>,
    pub(crate) rows: Vec<Row>,
}

impl Dataset {
    /// The same attributes and classes, with some of the rows.
    pub(crate) fn subset(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self {
            attributes: self.attributes.clone(),
            classes: self.classes.clone(),
            rows: rows.into_iter().map(|row| self.rows[row].clone()).collect(),
        }
    }

    pub(crate) fn class_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.rows.iter().for_each(|row| counts[row.class] += 1);
        counts
    }

    /// The commonest class; of equally common ones, the first.
    pub(crate) fn majority(&self) -> usize {
        super::greatest(self.class_counts().into_iter().map(|count| count as f64))
    }
}
