//! A table's fields as numbers and times. What could be read two ways is settled by the rest of
//! the file, or else refused.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use super::bad_rows::Refusal;
use super::columns::Title;
use super::date::{self, DateOrder, Written};
use super::dialect::{Dialect, TimeUnit};
use super::fields::{Fields, Splitting};
use super::header::Header;
use super::line::Line;

use super::number::{DecimalMark, NOT_A_NUMBER, plain_time};
use super::table::Table;
use crate::base::error::{Result, printable, quoted};
use crate::base::units::Time;

/// How the file writes numbers and times, as far as it has shown.
pub(super) struct Conventions {
    pub(super) dialect: Dialect,
    /// The unit that each wanted column's header states.
    units: Vec<Option<TimeUnit>>,
    /// Whether numbers have been read with no unit at all, and in a header's unit other than seconds.
    has_read_bare: Cell<bool>,
    has_read_other: Cell<bool>,
    /// For each wanted column, where the date or the clock time that goes with it may stand, and whether it did.
    other_halves: Vec<Option<(usize, Cell<bool>)>>,
    mark: Cell<Option<DecimalMark>>,
    /// What a search of the whole file has proved.
    proven_mark: OnceCell<Option<DecimalMark>>,
    proven_order: OnceCell<Option<DateOrder>>,
    clock: Cell<Option<Clock>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Clock {
    Numbers,
    LocalDates,
    ZonedDates,
}

impl Conventions {
    pub(super) fn new(header: &Header, head: &[&str], dialect: &Dialect) -> Self {
        let shown = || head.iter().find_map(|line| proof_in(line, header, &DecimalMark::shown_by));
        Self {
            dialect: dialect.clone(),
            units: (0..header.positions.len())
                .map(|column| Title::of(header.title(column)).unit)
                .collect(),
            has_read_bare: Cell::new(false),
            has_read_other: Cell::new(false),
            other_halves: (0..header.positions.len().min(50))
                .map(|column| Some((header.other_half(column)?, Cell::new(false))))
                .collect(),
            mark: Cell::new(dialect.decimal.or_else(shown)),
            proven_mark: OnceCell::new(),
            proven_order: OnceCell::new(),
            clock: Cell::new(None),
        }
    }

    pub(super) fn mark(&self) -> DecimalMark {
        self.mark.get().unwrap_or(DecimalMark::Point)
    }

    /// Where the columns stand that have been read as half of a time.
    pub(super) fn halves_used(&self) -> impl Iterator<Item = usize> {
        self.other_halves.iter().flatten().filter(|half| half.1.get()).map(|half| half.0)
    }
}

/// Why a field cannot be read, in words that follow its text.
enum Fault {
    Bad(String),
    /// The file could be read in two ways. Leaving out the rows that show this would not settle it.
    Doubtful(String),
}

/// The first wanted column holds names, which prove nothing of decimals.
fn proof_in<T>(line: &str, header: &Header, proof: &impl Fn(&str) -> Option<T>) -> Option<T> {
    let record = Fields::by(line, &header.splitting);
    header.positions.iter().skip(1).flatten().find_map(|&at| proof(record.get(at)))
}

impl Table {
    /// Whether its times have been dates.
    pub(crate) fn is_dated(&self) -> bool {
        self.conventions.clock.get().is_some_and(|clock| clock != Clock::Numbers)
    }

    /// Reads the file once more, up to the first line that settles a doubt.
    fn search<T>(&self, proof: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut lines = self.lines.again().ok()?;
        while let Some(line) = lines.next().ok()? {
            if let Some(found) =
                proof(line.text).filter(|_| line.number >= self.header.lines as u64)
            {
                return Some(found);
            }
        }
        None
    }

    fn number(&self, field: &str) -> Result<f64, Fault> {
        let known = &self.conventions;
        if known.mark.get().is_none() && field.contains(['.', ',']) {
            known.mark.set(DecimalMark::shown_by(field));
        }
        let has_semicolons = self.header.splitting == Splitting::Quoted(b';');
        let is_doubtful = || {
            (field.contains(',') || (has_semicolons && field.contains('.')))
                && DecimalMark::Comma.read(field).is_ok()
        };
        let mark = match known.mark.get() {
            Some(mark) => mark,
            None if is_doubtful() => {
                let proven = *known.proven_mark.get_or_init(|| {
                    self.search(|line| proof_in(line, &self.header, &DecimalMark::shown_by))
                });
                // Semicolons are what spreadsheets use where the comma is the decimal mark.
                let likely = (has_semicolons && !field.contains('.')).then_some(DecimalMark::Comma);
                proven
                    .or(likely)
                    .ok_or_else(|| {
                        match known.dialect.table {
                    "" => "could have decimals or thousands; write it without grouping, or with a \
                           fourth decimal"
                        .to_owned(),
                    _ => format!(
                        "could have decimals or thousands; set {} to \".\" or \",\"",
                        known.dialect.key("decimal") ), }
                    })
                    .map_err(Fault::Doubtful)?
            }
            None => DecimalMark::Point,
        };
        mark.read(field).map_err(|fault| match DecimalMark::shown_by(field) {
            Some(_) => {
                Fault::Doubtful("has another decimal mark than the other numbers".to_owned())
            }
            None => Fault::Bad(fault.to_owned()),
        })
    }

    fn in_unit(&self, amount: f64, own: Option<TimeUnit>) -> Result<Time, Fault> {
        let Conventions { dialect, has_read_bare, has_read_other, .. } = &self.conventions;
        has_read_bare.update(|before| before || own.or(dialect.time_unit).is_none());
        has_read_other.update(|before| before || own.is_some_and(|unit| unit != TimeUnit::S));
        if has_read_bare.get() && has_read_other.get() {
            return Err(Fault::Doubtful(format!(
                "is in a table of which just some columns state their unit; set {} for the others",
                dialect.key("time_unit")
            )));
        }
        own.or(dialect.time_unit).unwrap_or(TimeUnit::S).time(amount).map_err(|fault| {
            if amount > 0.0 && own.or(dialect.time_unit).is_none() {
                Fault::Doubtful(format!(
                    "{fault}; if its unit is another, set {}",
                    dialect.key("time_unit")
                ))
            } else {
                Fault::Bad(fault.to_owned())
            }
        })
    }

    fn date(&self, date: &Written) -> Result<Time, Fault> {
        let known = &self.conventions;
        let in_line = |line: &str| {
            Fields::by(line, &self.header.splitting).iter().find_map(Written::order_shown_by)
        };
        let proven = || *known.proven_order.get_or_init(|| self.search(in_line));
        let order = date
            .order
            .or(known.dialect.date_order)
            .or(date.is_symmetric().then_some(DateOrder::DayFirst))
            .or_else(|| proven().filter(|_| !date.is_year_short));
        let order = order.ok_or_else(|| {
            format!(
                "could have the day or the month first; set {} to \"day-first\" or \"month-first\"",
                known.dialect.key("date_order") ) }).map_err(Fault::Doubtful)?;
        date.time(order)
            .ok_or_else(|| {
                format!(
                    "is no day from 1950 to 2199, with the {} first",
                    if order == DateOrder::DayFirst { "day" } else { "month" }
                )
            })
            .map_err(Fault::Bad)
    }

    /// The usual time, read without floats: seconds with at most six decimals, in a file that has shown its mark to be a point.
    #[inline(always)]
    fn plain_seconds(&self, field: &str, unit: Option<TimeUnit>) -> Option<Time> {
        let known = &self.conventions;
        let is_seconds = unit.map_or(known.has_read_bare.get(), |unit| unit == TimeUnit::S);
        let has_point = known.mark.get() == Some(DecimalMark::Point);
        plain_time(field, has_point).filter(|_| is_seconds)
    }

    /// A number in its unit, or a date as the time since 1970.
    fn instant(&self, field: &str, unit: Option<TimeUnit>) -> Result<Time, Fault> {
        let (time, clock) = match self.number(field) {
            Ok(amount) => (self.in_unit(amount, unit)?, Clock::Numbers),
            Err(fault) => match Written::of(field) {
                Some(date) => (
                    self.date(&date)?,
                    if date.offset.is_some() { Clock::ZonedDates } else { Clock::LocalDates },
                ),
                None => (
                    date::elapsed(field).ok_or_else(|| match fault {
                        Fault::Bad(fault) if fault == NOT_A_NUMBER => {
                            Fault::Bad(fault + " or a date, with any zone as an offset")
                        }
                        other => other,
                    })?,
                    Clock::Numbers,
                ),
            },
        };
        match self.conventions.clock.replace(Some(clock)) {
            Some(before) if before != clock && [before, clock].contains(&Clock::Numbers) => {
                Err(Fault::Doubtful("mixes dates with numbers".to_owned()))
            }
            Some(before) if before != clock => Err(Fault::Doubtful(
                "mixes dates that state a zone with dates that do not".to_owned(),
            )),
            _ => Ok(time),
        }
    }

    /// A wanted column's header as a time.
    pub(crate) fn title_instant(&self, column: usize) -> Result<Time, String> {
        self.instant(self.header.title(column), None).map_err(
            |(Fault::Bad(fault) | Fault::Doubtful(fault))| {
                format!("the header {} {fault}", quoted(self.header.title(column)))
            },
        )
    }
}

pub(crate) struct Row<'a> {
    pub(super) table: &'a Table,
    pub(crate) line: Line<'a>,
}

impl Row<'_> {
    /// The field of the `column`th wanted column; empty if the file lacks it.
    #[inline(always)]
    pub(crate) fn field(&self, column: usize) -> &str {
        self.table.header.positions[column].map_or("", |position| self.table.record.get(position))
    }

    /// By its place in the file, whether or not it is wanted.
    pub(crate) fn field_at(&self, position: usize) -> &str {
        self.table.record.get(position)
    }

    #[inline(always)]
    pub(crate) fn text(&self, column: usize) -> Result<&str, Refusal> {
        match self.field(column) {
            "" => Err(self.line.bad_row(format!("{} is empty", self.title(column)))),
            text => Ok(text),
        }
    }

    /// The first wanted column, which holds names. One of several columns is written `a/b`.
    #[inline(always)]
    pub(crate) fn name(&self) -> Result<Cow<'_, str>, Refusal> {
        let parts = || self.table.name_parts.iter().map(|&at| self.table.record.get(at));
        if parts().all(str::is_empty) {
            return self.text(0).map(Cow::from);
        }
        // Or the parts `a/b` and `c` would be the same machine as `a` and `b/c`.
        let escaped = parts().map(|part| part.replace('\\', "\\\\").replace('/', "\\/"));
        Ok(escaped.collect::<Vec<_>>().join("/").into())
    }

    /// Whether the field is there, but says that it has no value.
    pub(crate) fn is_blank(&self, column: usize) -> bool {
        const BLANKS: [&str; 11] =
            ["", "-", "unknown", "none", "null", "na", "n/a", "nan", "nat", "ongoing", "\\N"];
        let field = self.field(column);
        !field.starts_with(|first: char| first.is_ascii_digit())
            && BLANKS.iter().any(|blank| field.eq_ignore_ascii_case(blank))
            && !self.is_cut_before(column)
    }

    /// Whether the row stops before the column, unlike one that leaves it empty.
    pub(crate) fn is_cut_before(&self, column: usize) -> bool {
        self.table.header.positions[column]
            .is_some_and(|position| position >= self.table.record.len())
    }

    pub(crate) fn number(&self, column: usize) -> Result<f64, Refusal> {
        self.table.number(self.text(column)?).map_err(|fault| self.refusal(column, fault))
    }

    #[inline]
    pub(crate) fn instant(&self, column: usize) -> Result<Time, Refusal> {
        let known = &self.table.conventions;
        self.table
            .plain_seconds(self.field(column), known.units[column])
            .filter(|_| known.clock.get() == Some(Clock::Numbers))
            .map_or_else(|| self.any_instant(column), Ok)
    }

    #[inline(never)]
    fn any_instant(&self, column: usize) -> Result<Time, Refusal> {
        let known = &self.table.conventions;
        let field = self.text(column)?;
        let half = known.other_halves.get(column).and_then(Option::as_ref);
        let other = half.map(|(position, _)| self.table.record.get(*position));
        let joined =
            other.filter(|other| other.contains(':') != field.contains(':')).map(|other| {
                if field.contains(':') {
                    format!("{other} {field}")
                } else {
                    format!("{field} {other}")
                }
            });
        // A clock time beside a date that cannot be read must not pass for a time from 0.
        let joined = joined.filter(|joined| {
            field.contains(':') && Written::of(field).is_none() || Written::of(joined).is_some()
        });
        if let Some((_, is_used)) = half.filter(|_| joined.is_some()) {
            is_used.set(true);
        }
        self.table
            .instant(joined.as_deref().unwrap_or(field), known.units[column])
            .map_err(|fault| self.refusal(column, fault))
    }

    /// A number in its unit, `1:30:00` or `90m`.
    #[inline]
    pub(crate) fn duration(&self, column: usize) -> Result<Time, Refusal> {
        self.table
            .plain_seconds(self.field(column), self.table.conventions.units[column])
            .map_or_else(|| self.any_duration(column), Ok)
    }

    #[inline(never)]
    fn any_duration(&self, column: usize) -> Result<Time, Refusal> {
        let field = self.text(column)?;
        let time = match self.table.number(field) {
            Ok(amount) => self.table.in_unit(amount, self.table.conventions.units[column]),
            Err(fault) => date::elapsed(field)
                .or_else(|| {
                    Time::parse_duration(field)
                        .ok()
                        .filter(|_| field.ends_with(char::is_alphabetic))
                })
                .ok_or(fault),
        };
        time.map_err(|fault| self.refusal(column, fault))
    }

    fn refusal(&self, column: usize, fault: Fault) -> Refusal {
        match fault {
            Fault::Bad(fault) => self.fault(column, &fault),
            Fault::Doubtful(fault) => Refusal::File(self.fault(column, &fault).into()),
        }
    }

    pub(crate) fn fault(&self, column: usize, fault: &str) -> Refusal {
        self.line.fault(&self.title(column), self.field(column), fault)
    }

    fn title(&self, column: usize) -> String {
        match (self.table.header.title(column), self.table.header.positions[column]) {
            ("", Some(position)) => format!("column {}", position + 1),
            (title, _) => printable(title).chars().take(60).collect(),
        }
    }
}

/// Whether a field has the form of a number or a date.
pub(crate) fn is_time_like(field: &str) -> bool {
    is_number_like(field) || Written::of(field).is_some()
}

pub(crate) fn is_number_like(field: &str) -> bool {
    DecimalMark::Point.read(field).is_ok() || DecimalMark::Comma.read(field).is_ok()
}
