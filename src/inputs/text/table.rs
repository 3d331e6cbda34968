//! Delimited text, row by row.

use super::Repairs;
use super::dialect::Dialect;
use super::fields::Fields;
use super::header::{Column, Header};
use super::line::Line;
use super::lines::Lines;
use super::row::{Conventions, Row};
use crate::base::error::{Error, Result};
use crate::base::limits;

pub(crate) struct Table {
    pub(super) lines: Lines,
    pub(crate) header: Header,
    pub(super) record: Fields,
    pub(super) conventions: Conventions,
    /// The titles and comments above the header.
    pub(crate) preamble: Vec<String>,
    /// The lines that were passed over.
    pub(crate) repairs: Repairs,
}

impl Table {
    /// A table whose header names the `wanted` columns.
    pub(crate) fn open(lines: Lines, wanted: &[Column], dialect: &Dialect) -> Result<Self> {
        let (table, _) = Self::unchecked(lines, wanted, dialect)?;
        table.check(wanted)?;
        Ok(table)
    }

    /// The same with any of them missing, and its first rows.
    pub(crate) fn unchecked(
        mut lines: Lines,
        wanted: &[Column],
        dialect: &Dialect,
    ) -> Result<(Self, Vec<Vec<String>>)> {
        dialect
            .check_roles(&wanted.iter().map(|column| column.names[0]).collect::<Vec<_>>())
            .map_err(|cause| Error::in_file(lines.path(), cause))?;
        let header =
            Header::naming(&lines.head()?, wanted, dialect).ok_or_else(|| lines.empty())?;
        let preview = header.preview(&lines.head()?);
        Ok((Self::under(header, lines, dialect)?, preview))
    }

    pub(crate) fn under(header: Header, mut lines: Lines, dialect: &Dialect) -> Result<Self> {
        let (mut repairs, mut preamble) = (Repairs::default(), Vec::new());
        for number in 1..=header.lines {
            lines.advance()?;
            let text = lines.current().text;
            let is_header = header.is_written && number == header.lines;
            let is_title =
                !is_header && !text.starts_with('#') && text.contains(char::is_alphanumeric);
            repairs.add("lines above the table skipped", is_title.into());
            preamble.extend((!is_header).then(|| text.to_owned()));
        }
        let conventions = Conventions::new(&header, &lines.head()?, dialect);
        Ok(Self { lines, header, record: Fields::default(), conventions, preamble, repairs })
    }

    /// Refuses a header that lacks one of the `wanted` columns, which must be those that it was found by.
    pub(crate) fn check(&self, wanted: &[Column]) -> Result<()> {
        self.header
            .fault(wanted, &self.conventions.dialect)
            .map_or(Ok(()), |cause| Err(self.at_header(cause)))
    }

    pub(crate) fn at_header(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(
            self.lines.path(),
            (self.header.lines + usize::from(!self.header.is_written)) as u64,
            cause,
        )
    }

    pub(crate) fn path(&self) -> &std::path::Path {
        self.lines.path()
    }

    /// The headers of the columns that rows give.
    pub(crate) fn columns(&self) -> Vec<String> {
        (0..self.header.positions.len())
            .map(|column| self.header.title(column).to_owned())
            .collect()
    }

    /// The next row that holds anything.
    pub(crate) fn next(&mut self) -> Result<Option<Row<'_>>> {
        while self.lines.advance()? {
            let number = self.lines.current().number;
            if !self.record.split(self.lines.current().text, self.header.delimiter) {
                self.join_quoted_lines()?;
            }
            let (filled, width, first) =
                (self.record.filled(), self.header.titles.len(), self.record.get(0));
            if filled == 0 {
                continue;
            }
            if first.starts_with('#')
                && (filled < width
                    || first.starts_with("# ")
                    || (first == "#" && self.header.delimiter == b' '))
            {
                self.repairs.add("comment lines skipped", 1);
            } else if is_summary(first) {
                self.repairs.add("rows of totals or means skipped", 1);
            } else if self.record.iter().eq(self.header.titles.iter().map(String::as_str))
                && self.header.titles.iter().any(|title| title.contains(char::is_alphabetic))
            {
                self.repairs.add("repeated headers skipped", 1);
            } else {
                let line = Line { number, ..self.lines.current() };
                if filled > width {
                    return Err(line.error(format!(
                        "the row has {filled} fields, but the table has {width} columns"
                    )));
                }
                return Ok(Some(Row { table: self, line }));
            }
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
                if self.record.split(&joined, self.header.delimiter) {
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

fn is_summary(label: &str) -> bool {
    const LABELS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    !label.starts_with(|first: char| first.is_ascii_digit())
        && LABELS.iter().any(|word| label.eq_ignore_ascii_case(word))
}
