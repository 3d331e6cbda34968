//! Delimited text with a header: finds the delimiter, the header row and the wanted columns.

use std::cell::Cell;
use std::ops::Range;

use super::lines::{Line, Lines};
use super::number::DecimalMark;
use crate::error::{Error, Result, nearest, quoted};
use crate::limits;
use crate::units::Time;

/// A space stands for any run of white space.
const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

/// A column that a reader wants.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    /// Its usual header first, then others that mean the same.
    pub(crate) names: &'a [&'a str],
    pub(crate) required: bool,
}

impl<'a> Column<'a> {
    pub(crate) const fn required(names: &'a [&'a str]) -> Self {
        Self { names, required: true }
    }

    pub(crate) const fn optional(names: &'a [&'a str]) -> Self {
        Self { names, required: false }
    }

    fn position(&self, header: &[String]) -> Option<usize> {
        self.names
            .iter()
            .find_map(|name| header.iter().position(|found| plain(found) == plain(name)))
    }
}

/// A header without its case, spaces and punctuation.
fn plain(header: &str) -> String {
    header.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

pub(crate) struct Table {
    lines: Lines,
    delimiter: u8,
    header: Vec<String>,
    /// Where each wanted column stands.
    positions: Vec<Option<usize>>,
    record: Record,
    /// Known once a number has proved it.
    mark: Cell<Option<DecimalMark>>,
}

/// The fields of one row.
#[derive(Default)]
struct Record {
    text: String,
    fields: Vec<Range<usize>>,
}

pub(crate) struct Row<'a> {
    table: &'a Table,
    pub(crate) line: Line<'a>,
}

impl Table {
    pub(crate) fn open(mut lines: Lines, wanted: &[Column]) -> Result<Self> {
        let path = lines.path().to_owned();
        let Some((line, delimiter, header)) = likeliest_header(lines.head()?, wanted) else {
            return Err(Error::in_file(&path, "the file is empty"));
        };
        let at_header = |cause: String| Error::at_line(&path, line as u64 + 1, cause);
        let positions: Vec<_> = wanted.iter().map(|column| column.position(&header)).collect();
        for (column, &position) in wanted.iter().zip(&positions) {
            match position {
                None if column.required => {
                    return Err(at_header(missing_column(column, wanted, &header)));
                }
                Some(at)
                    if header[at + 1..].iter().any(|other| plain(other) == plain(&header[at])) =>
                {
                    return Err(at_header(format!(
                        "two columns are named {}",
                        quoted(&header[at])
                    )));
                }
                _ => {}
            }
        }
        Self::after_header(lines, line, delimiter, header, positions)
    }

    /// A table of whatever columns the header names. An unnamed one, such as pandas' index, is left out.
    pub(crate) fn open_whole(mut lines: Lines) -> Result<Self> {
        let Some((line, delimiter, header)) = widest_header(lines.head()?) else {
            return Err(Error::in_file(
                lines.path(),
                "expected a header and rows of at least two columns",
            ));
        };
        let positions = (0..header.len())
            .filter(|&position| {
                !header[position].is_empty() && !header[position].starts_with("Unnamed: ")
            })
            .map(Some)
            .collect();
        Self::after_header(lines, line, delimiter, header, positions)
    }

    fn after_header(
        mut lines: Lines,
        line: usize,
        delimiter: u8,
        header: Vec<String>,
        positions: Vec<Option<usize>>,
    ) -> Result<Self> {
        for _ in 0..=line {
            lines.advance()?;
        }
        let mark = lines.head()?.find_map(|line| {
            let record = Record::of(line, delimiter);
            positions.iter().skip(1).flatten().find_map(|&at| DecimalMark::shown_by(record.get(at)))
        });
        Ok(Self {
            lines,
            delimiter,
            header,
            positions,
            record: Record::default(),
            mark: Cell::new(mark),
        })
    }

    /// The headers of the columns that rows give.
    pub(crate) fn columns(&self) -> Vec<String> {
        self.positions.iter().flatten().map(|&position| self.header[position].clone()).collect()
    }

    pub(crate) fn has(&self, column: usize) -> bool {
        self.positions[column].is_some()
    }

    /// The next row that holds anything.
    pub(crate) fn next(&mut self) -> Result<Option<Row<'_>>> {
        while self.lines.advance()? {
            let number = self.lines.current().number;
            if !self.record.split(self.lines.current().text, self.delimiter) {
                self.join_quoted_lines()?;
            }
            let Some(last) = self.record.fields.iter().rposition(|field| !field.is_empty()) else {
                continue;
            };
            let is_comment = self.record.get(0).starts_with('#')
                && (last + 1 < self.header.len() || self.record.get(0).starts_with("# "));
            if is_comment || self.record.iter().eq(self.header.iter().map(String::as_str)) {
                continue;
            }
            let line = Line { number, ..self.lines.current() };
            if last >= self.header.len() {
                return Err(line.error(format!(
                    "the row has {} fields, but the header has {}",
                    last + 1,
                    self.header.len()
                )));
            }
            return Ok(Some(Row { table: self, line }));
        }
        Ok(None)
    }

    fn join_quoted_lines(&mut self) -> Result<()> {
        let (mut joined, opened) =
            (self.lines.current().text.to_owned(), self.lines.current().number);
        while joined.len() <= limits::LINE_BYTES && self.lines.advance()? {
            let more = self.lines.current().text;
            joined.extend(["\n", more]);
            if more.matches('"').count() % 2 == 1 {
                if self.record.split(&joined, self.delimiter) {
                    return Ok(());
                }
                break;
            }
        }
        Err(Error::at_line(self.lines.path(), opened, "a quote opens here and is never closed"))
    }

    pub(crate) fn no_rows(&self) -> Error {
        Error::in_file(self.lines.path(), "the file has a header but no rows")
    }
}

/// The line number, delimiter and fields of the first line that names the most wanted columns.
fn likeliest_header<'a>(
    head: impl Iterator<Item = &'a str>,
    wanted: &[Column],
) -> Option<(usize, u8, Vec<String>)> {
    let mut best = None;
    for (index, line) in head.enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        for delimiter in DELIMITERS {
            let header: Vec<String> = Record::of(line.trim_start_matches('#'), delimiter)
                .iter()
                .map(str::to_owned)
                .collect();
            let found = wanted
                .iter()
                .filter(|column| column.required && column.position(&header).is_some())
                .count();
            // A title in words may well name the columns, so a true delimiter outranks spaces.
            let rank = (found, found > 0 && delimiter != b' ', found > 0 && !line.starts_with('#'));
            if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                best = Some((rank, (index, delimiter, header)));
            }
        }
    }
    best.map(|(_, header)| header)
}

/// The first line with as many filled fields as the rows, under the delimiter that splits them most evenly.
fn widest_header<'a>(
    head: impl Iterator<Item = &'a str> + Clone,
) -> Option<(usize, u8, Vec<String>)> {
    let candidate = |delimiter: u8| {
        let records: Vec<(usize, Record)> = head
            .clone()
            .map(|line| Record::of(line, delimiter))
            .enumerate()
            .filter(|(_, record)| record.iter().any(|field| !field.is_empty()))
            .collect();
        let alike = |width: usize| {
            records.iter().filter(|(_, record)| record.fields.len() == width).count()
        };
        let width = records
            .iter()
            .map(|(_, record)| record.fields.len())
            .max_by_key(|&width| (alike(width), width))
            .filter(|&width| width > 1)?;
        let filled = |record: &Record| {
            record
                .iter()
                .filter(|field| !field.is_empty() && !field.starts_with("Unnamed: "))
                .count()
        };
        let usual = records.iter().map(|(_, record)| filled(record)).max()?.min(width);
        let (line, header) = records.iter().find(|(_, record)| {
            record.fields.len() == width && filled(record) > (usual / 2).max(1)
        })?;
        // Decimal commas split rows evenly too, but not their header.
        Some((
            (delimiter != b' ', alike(width), delimiter != b','),
            (*line, delimiter, header.iter().map(str::to_owned).collect()),
        ))
    };
    DELIMITERS
        .into_iter()
        .filter_map(candidate)
        .max_by_key(|candidate| candidate.0)
        .map(|candidate| candidate.1)
}

fn missing_column(column: &Column, wanted: &[Column], header: &[String]) -> String {
    let expected: Vec<&str> =
        wanted.iter().filter(|column| column.required).map(|column| column.names[0]).collect();
    let hint = nearest(column.names[0], header.iter().map(String::as_str))
        .map(|found| format!(" (is it {}?)", quoted(found)))
        .unwrap_or_default();
    format!(
        "no column is named `{}`{hint}; the header should name `{}`",
        column.names[0],
        expected.join(",")
    )
}

impl Record {
    fn of(line: &str, delimiter: u8) -> Self {
        let mut record = Self::default();
        record.split(line, delimiter);
        record
    }

    fn get(&self, position: usize) -> &str {
        self.fields.get(position).map_or("", |field| &self.text[field.clone()])
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.fields.len()).map(|position| self.get(position))
    }

    /// Returns false if the line ends inside quotes. Unlike the `csv` crate, this allows padding around them.
    fn split(&mut self, line: &str, delimiter: u8) -> bool {
        self.text.clear();
        self.fields.clear();
        let ends_field = |byte: u8| byte == delimiter || (delimiter == b' ' && byte == b'\t');
        let is_padding = |c: char| c.is_whitespace() && (delimiter != b'\t' || c != '\t');
        let mut rest = line;
        loop {
            let start = self.text.len();
            rest = rest.trim_start_matches(is_padding);
            if let Some(inside) = rest.strip_prefix('"') {
                let Some(after) = self.unquote(inside) else { return false };
                rest = after;
            }
            let end = rest.bytes().position(ends_field);
            self.text.push_str(&rest[..end.unwrap_or(rest.len())]);
            let field = &self.text[start..];
            let end_of_text = start + field.trim_end().len();
            self.fields.push(end_of_text - field.trim().len()..end_of_text);
            match end {
                Some(end) => rest = &rest[end + 1..],
                None => return true,
            }
        }
    }

    /// Copies up to the closing quote, and returns what follows it.
    fn unquote<'a>(&mut self, mut inside: &'a str) -> Option<&'a str> {
        loop {
            let (text, after) = inside.split_once('"')?;
            self.text.push_str(text);
            let Some(more) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            inside = more;
        }
    }
}

impl Row<'_> {
    /// The field of the `column`th wanted column; empty if the file lacks it.
    pub(crate) fn field(&self, column: usize) -> &str {
        self.table.positions[column].map_or("", |position| self.table.record.get(position))
    }

    pub(crate) fn text(&self, column: usize) -> Result<&str> {
        match self.field(column) {
            "" => Err(self.line.error(format!("{} is empty", self.header(column)))),
            text => Ok(text),
        }
    }

    pub(crate) fn number(&self, column: usize) -> Result<f64> {
        let field = self.text(column)?;
        let table = self.table;
        if table.mark.get().is_none() {
            table.mark.set(DecimalMark::shown_by(field));
        }
        let mark = match (table.mark.get(), table.delimiter) {
            (Some(mark), _) => mark,
            (None, b';') if !field.contains('.') => DecimalMark::Comma,
            (None, delimiter)
                if (delimiter == b';' || field.contains(','))
                    && DecimalMark::Comma.read(field).is_ok() =>
            {
                return Err(self.fault(column, "could have decimals or thousands; write it without grouping, or with a fourth decimal"));
            }
            (None, _) => DecimalMark::Point,
        };
        mark.read(field).map_err(|fault| match DecimalMark::shown_by(field) {
            Some(_) => self.fault(column, "has another decimal mark than the numbers before it"),
            None => self.fault(column, fault),
        })
    }

    pub(crate) fn seconds(&self, column: usize) -> Result<Time> {
        Time::checked_secs(self.number(column)?).map_err(|fault| self.fault(column, fault))
    }

    pub(crate) fn fault(&self, column: usize, fault: &str) -> Error {
        self.line.fault(&self.header(column), self.field(column), fault)
    }

    fn header(&self, column: usize) -> String {
        crate::error::printable(
            self.table.positions[column].map_or("", |position| &self.table.header[position]),
        )
    }
}
