//! Finds a table's delimiter, its header, and the columns that a reader wants.
//!
//! People put titles above tables, and name columns as they like. So the first lines are split under each
//! possible delimiter, and the header is the first line that names the most of the wanted columns, each of
//! which has a list of usual names.

use super::columns::{Column, MOST_TITLES, compared, plain, positions};
use super::dialect::{Dialect, Place};
use super::fields::{DELIMITERS, Fields, Splitting};
use super::row::is_time_like;
use super::summaries::is_summary_label;
use crate::base::error::{nearest, quoted};

/// How a table begins.
pub(crate) struct Header {
    /// The lines before the first row.
    pub(super) lines: usize,
    /// Whether the last of those names the columns.
    pub(crate) is_written: bool,
    pub(crate) splitting: Splitting,
    pub(crate) titles: Vec<String>,
    /// Where each wanted column stands.
    pub(super) positions: Vec<Option<usize>>,
}

impl Header {
    /// The first line that names the most wanted columns.
    pub(crate) fn naming(head: &[&str], wanted: &[Column], dialect: &Dialect) -> Option<Self> {
        if dialect.numbers_columns() {
            return Some(
                Self::of_grid(head, |_| true)?.wanting(wanted, dialect).with_every_row(head),
            );
        }
        let mut best = None;
        for (index, line) in head.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            for delimiter in DELIMITERS {
                let line =
                    if delimiter == b' ' { line.trim_end_matches([',', ';', '\t']) } else { line };
                let titles =
                    Fields::of(line.trim_start_matches('#').trim_end_matches(' '), delimiter)
                        .texts();
                // Rows of numbers are most of the head, and comparing them would be most of the time.
                if best.is_some()
                    && (titles.len() < 2
                        || titles
                            .iter()
                            .all(|title| title.len() > 200 || !title.contains(char::is_alphabetic)))
                {
                    continue;
                }
                let positions = positions(&titles, wanted, dialect);
                let found = positions.iter().flatten().count();
                // A title in words may well name the columns, but does not split as the rows do.
                let fits = |row: &&str| {
                    DELIMITERS
                        .iter()
                        .filter(|&&own| {
                            own == delimiter || delimiter == b' ' && line.starts_with('#')
                        })
                        .any(|&own| {
                            Fields::of(row.trim_end_matches(' '), own).len() == titles.len()
                        })
                };
                let rows = || {
                    head[index + 1..]
                        .iter()
                        .copied()
                        .filter(|row| row.contains(char::is_alphanumeric))
                        .take(20)
                };
                let heads_rows = found > 0
                    && titles.len() > 1
                    && 2 * rows().filter(fits).count() > rows().count();
                let rank = (
                    heads_rows,
                    found > 1 && delimiter != b' ',
                    found,
                    found > 0 && !line.starts_with('#'),
                    found > 0 && delimiter != b' ',
                );
                if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((
                        rank,
                        Self {
                            lines: index + 1,
                            is_written: true,
                            splitting: Splitting::Quoted(delimiter),
                            titles,
                            positions,
                        },
                    ));
                }
            }
        }
        let (_, mut header) = best?;
        // Names between spaces may stand over rows with a true delimiter, whose fields may hold spaces.
        if header.splitting == Splitting::Quoted(b' ')
            && let Some(row) =
                head[header.lines..].iter().find(|row| row.contains(char::is_alphanumeric))
        {
            let delimiter = DELIMITERS.into_iter().find(|&own| {
                Fields::of(row, own).filled() == header.titles.len() && header.titles.len() > 1
            });
            header.splitting = Splitting::Quoted(delimiter.unwrap_or(b' '));
        }
        Some(header)
    }

    /// For a format that says where its header is: on the line `index` of the head, counted from 0.
    pub(crate) fn at(head: &[&str], index: usize, splitting: Splitting) -> Self {
        let titles = Fields::by(head[index], &splitting).texts();
        let positions = (0..titles.len()).map(Some).collect();
        Self { lines: index + 1, is_written: true, splitting, titles, positions }
    }

    /// The same header, for a reader that wants these columns.
    pub(crate) fn wanting(self, wanted: &[Column], dialect: &Dialect) -> Self {
        Self { positions: positions(&self.titles, wanted, dialect), ..self }
    }

    /// In a table without a header, a line above the rows that has their form is a row too, however long it is.
    fn with_every_row(mut self, head: &[&str]) -> Self {
        let form = |line: &str| -> Vec<bool> {
            let record = Fields::by(line, &self.splitting);
            self.positions.iter().flatten().map(|&at| is_time_like(record.get(at))).collect()
        };
        let usual = form(head[self.lines]);
        let is_row =
            |line: &&str| usual.contains(&true) && !line.starts_with('#') && form(line) == usual;
        self.lines = head[..self.lines].iter().position(is_row).unwrap_or(self.lines);
        self
    }

    /// Where the columns stand that together make up a name, if the scenario lists several.
    pub(super) fn name_parts(&self, name: &Column, dialect: &Dialect) -> Vec<usize> {
        let (places, titles) = (dialect.places(name.names[0]), compared(&self.titles));
        places
            .iter()
            .filter(|_| places.len() > 1)
            .filter_map(|place| place.among(&titles))
            .collect()
    }

    /// For a format with fixed columns, which may or may not have been given a header.
    pub(crate) fn of_format(head: &[&str], titles: &[&str], wanted: &[Column]) -> Option<Self> {
        let dialect = Dialect::default();
        Self::naming(head, wanted, &dialect)
            .filter(|header| header.fault(wanted, &dialect).is_none())
            .or_else(|| {
                let header = Self::of_grid(head, |_| true).filter(|header| {
                    header.titles.len() == titles.len()
                        || header.preview(head).iter().all(|row| {
                            row.len() == titles.len() + 1 && row[titles.len()].is_empty()
                        })
                })?;
                let titles: Vec<String> = titles.iter().map(|&title| title.to_owned()).collect();
                Some(Self { positions: positions(&titles, wanted, &dialect), titles, ..header })
            })
    }

    /// Every column, under the delimiter that splits rows most evenly. The table begins at the first
    /// line that is as full as the rows, which is its header unless it `is_data`.
    pub(crate) fn of_grid(head: &[&str], is_data: impl Fn(&[String]) -> bool) -> Option<Self> {
        let candidate = |delimiter: u8| {
            let records: Vec<(usize, Fields)> = head
                .iter()
                .map(|line| Fields::of(line.trim_end_matches(' '), delimiter))
                .enumerate()
                .filter(|(_, record)| {
                    record.filled() > 0
                        && !record.get(0).starts_with("# ")
                        && (delimiter != b' ' || !record.get(0).starts_with('#'))
                })
                .collect();
            let alike =
                |width: usize| records.iter().filter(|(_, record)| record.len() == width).count();
            let width = records
                .iter()
                .map(|(_, record)| record.len())
                .max_by_key(|&width| (alike(width), width))
                .filter(|&width| width > 1)?;
            let filled = |record: &Fields| record.iter().filter(|field| !is_unnamed(field)).count();
            let usual = records.iter().map(|(_, record)| filled(record)).max()?.min(width);
            // Some rows may end in a delimiter, and others not.
            let reach = records
                .iter()
                .filter(|(_, record)| record.len() == width)
                .map(|(_, record)| record.filled())
                .max()?;
            let fits = |record: &Fields| record.len() == width || record.filled() == reach;
            // A short line of numbers is a faulty row, not a title to skip.
            let has_number =
                |record: &Fields| record.iter().take(2).all(|field| field.parse::<f64>().is_ok());
            let (line, first) = records.iter().find(|(_, record)| {
                (fits(record) && filled(record) > (usual / 2).max(1))
                    || (record.len() > 1 && has_number(record))
            })?;
            // Decimal commas split rows evenly too, but not their header.
            Some((
                (delimiter != b' ', alike(width), delimiter != b','),
                (
                    *line,
                    delimiter,
                    (0..width.max(first.filled()))
                        .map(|at| first.get(at).to_owned())
                        .collect::<Vec<_>>(),
                ),
            ))
        };
        let (line, delimiter, first) =
            DELIMITERS.into_iter().filter_map(candidate).max_by_key(|candidate| candidate.0)?.1;
        let (is_written, width) = (!is_data(&first), first.len());
        let titles = if is_written {
            first
        } else {
            (1..=width).map(|number| format!("column {number}")).collect()
        };
        Some(Self {
            lines: line + usize::from(is_written),
            is_written,
            splitting: Splitting::Quoted(delimiter),
            titles,
            positions: (0..width).map(Some).collect(),
        })
    }

    /// Leaves out the columns without a name, such as pandas' index.
    pub(crate) fn without_unnamed(mut self) -> Self {
        self.positions.retain(|position| {
            position.is_some_and(|position| !is_unnamed(&self.titles[position]))
        });
        self
    }

    pub(crate) fn has(&self, column: usize) -> bool {
        self.positions[column].is_some()
    }

    /// What the file calls a wanted column.
    pub(crate) fn title(&self, column: usize) -> &str {
        self.positions[column].map_or("", |position| &self.titles[position])
    }

    /// Where the other half of a wanted column stands, if the file may keep dates and clock times apart.
    pub(super) fn other_half(&self, column: usize) -> Option<usize> {
        let own = plain(self.title(column));
        let stem = own.replace("time", "").replace("date", "");
        let names = [stem.clone() + "date", stem + "time", "date".to_owned(), "day".to_owned()];
        names
            .iter()
            .filter(|&name| *name != own)
            .find_map(|name| self.titles.iter().take(50).position(|title| plain(title) == *name))
    }

    /// The wanted fields of the rows in `head`, but for any that may be totals.
    pub(crate) fn preview(&self, head: &[&str]) -> Vec<Vec<String>> {
        let records = head
            .iter()
            .skip(self.lines)
            .map(|line| Fields::by(line, &self.splitting))
            .filter(|record| record.filled() > 0 && !record.get(0).starts_with("# "))
            .filter(|record| !is_summary_label(record.get(0)));
        records
            .map(|record| {
                self.positions
                    .iter()
                    .map(|position| position.map_or("", |position| record.get(position)).to_owned())
                    .collect()
            })
            .collect()
    }

    /// Says which required or named column is missing, or stands twice.
    pub(crate) fn fault(&self, wanted: &[Column], dialect: &Dialect) -> Option<String> {
        let titles = compared(&self.titles);
        wanted.iter().zip(&self.positions).find_map(|(column, position)| {
            let absent =
                dialect.places(column.names[0]).iter().find(|place| place.among(&titles).is_none());
            match (*position, absent) {
                (_, Some(Place::Named(name))) => Some(self.lacks(name)),
                (_, Some(Place::Numbered(number))) => Some(format!(
                    "there is no column {number}, as rows have {} fields",
                    self.titles.len()
                )),
                (Some(at), None) => self.titles[at + 1..]
                    .iter()
                    .any(|other| plain(other) == plain(&self.titles[at]))
                    .then(|| format!("two columns are named {}", quoted(&self.titles[at]))),
                (None, None) => column.required.then(|| {
                    let expected: Vec<&str> = wanted
                        .iter()
                        .filter(|column| column.required)
                        .map(|column| column.names[0])
                        .collect();
                    format!(
                        "{}; the header should name `{}`, or else say which is which, as in {} = \
                         {{ {} = \"...\" }}",
                        self.lacks(column.names[0]),
                        expected.join(","),
                        dialect.key("columns"),
                        column.names[0]
                    )
                }),
            }
        })
    }

    fn lacks(&self, name: &str) -> String {
        let hint = nearest(
            name,
            self.titles
                .iter()
                .take(MOST_TITLES)
                .map(String::as_str)
                .filter(|title| title.len() < 200),
        )
        .map(|found| format!(" (is it {}?)", quoted(found)));
        format!("no column is named {}{}", quoted(name), hint.unwrap_or_default())
    }
}

pub(crate) fn is_unnamed(title: &str) -> bool {
    title.is_empty() || title.starts_with("Unnamed: ")
}
