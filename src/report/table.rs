//! A table of text, and its plain form for a terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::error::printable;

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(crate) title: String,
    pub(crate) header: Vec<String>,
    /// How many columns on the left hold names rather than numbers.
    pub(crate) names: usize,
    pub(crate) rows: Vec<Vec<String>>,
    pub(crate) notes: Vec<String>,
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().chain([&self.header]).map(|row| row[column].width()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.header.len()).map(width).collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        writeln!(f, "{}\n", printable(&self.title))?;
        for row in [&self.header, &rule].into_iter().chain(&self.rows) {
            let pad = |(column, cell): (usize, &String)| {
                let (cell, padding) = (printable(cell), " ".repeat(widths[column] - cell.width()));
                if column < self.names { cell + &padding } else { padding + &cell }
            };
            writeln!(
                f,
                "{}",
                row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end()
            )?;
        }
        if !self.notes.is_empty() {
            writeln!(f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", printable(note)))
    }
}
