//! Tells from a table's header whether it lists up intervals, outages or events.

use super::states::{Vocabulary, speaks_of_outages};
use super::{Format, Reading, events, intervals};
use crate::error::{Error, Result, quoted};
use crate::input::{self, Column, Header, Lines, Table, words};
use crate::trace::Trace;

pub(super) const MACHINE: usize = 0;
pub(super) const START: usize = 1;
pub(super) const END: usize = 2;
pub(super) const DURATION: usize = 3;
pub(super) const TIME: usize = 4;
pub(super) const STATE: usize = 5;
pub(super) const DOWN_AT: usize = 6;
pub(super) const UP_AT: usize = 7;

const COLUMNS: [Column; 8] = [
    Column::required(input::MACHINE),
    Column::optional(&[
        "start",
        "start_time",
        "start_date",
        "started",
        "begin",
        "from",
        "up_start",
        "up_from",
        "uptime_start",
        "available_from",
        "down_start",
        "down_from",
        "downtime_start",
        "outage_start",
        "failure_start",
        "fail_start",
        "offline_start",
        "offline_from",
        "unavailable_from",
    ]),
    Column::optional(&[
        "end",
        "end_time",
        "end_date",
        "ended",
        "stop",
        "stop_time",
        "finish",
        "to",
        "until",
        "up_end",
        "up_to",
        "up_until",
        "uptime_end",
        "available_to",
        "available_until",
        "down_end",
        "down_to",
        "down_until",
        "downtime_end",
        "outage_end",
        "failure_end",
        "fail_end",
        "offline_end",
        "offline_to",
        "offline_until",
        "unavailable_to",
        "unavailable_until",
    ]),
    Column::optional(&[
        "duration",
        "length",
        "uptime",
        "up_duration",
        "downtime",
        "down_duration",
        "outage_duration",
    ]),
    Column::optional(&["time", "timestamp", "datetime", "date", "event_time", "when", "t"]),
    Column::optional(&[
        "state",
        "status",
        "event",
        "event_type",
        "type",
        "action",
        "available",
        "availability",
        "online",
        "is_up",
        "up",
        "is_down",
        "down",
        "offline",
        "failed",
        "outage",
    ]),
    Column::optional(&[
        "down_at",
        "went_down",
        "failed_at",
        "fail_time",
        "failure_time",
        "down_time",
        "down",
        "failed",
    ]),
    Column::optional(&[
        "up_at",
        "came_up",
        "back_up",
        "repaired_at",
        "restored_at",
        "recovered_at",
        "repair_time",
        "recovery_time",
        "up_time",
        "up",
        "repaired",
        "restored",
        "recovered",
    ]),
];

/// Whether a header names machines and some of their times.
pub(super) fn is_named(head: &[&str], reading: &Reading) -> bool {
    Header::naming(head, &COLUMNS, &reading.dialect).is_some_and(|header| {
        header.has(MACHINE) && (START..=UP_AT).any(|column| header.has(column))
    })
}

fn requiring(columns: &[usize]) -> [Column<'static>; 8] {
    std::array::from_fn(|column| Column {
        required: column == MACHINE || columns.contains(&column),
        ..COLUMNS[column]
    })
}

pub(super) fn read(mut lines: Lines, reading: &Reading) -> Result<Trace> {
    let (path, dialect) = (lines.path().to_owned(), &reading.dialect);
    dialect
        .check_roles(&COLUMNS.map(|column| column.names[0]))
        .map_err(|cause| Error::in_file(&path, cause))?;
    let header = Header::naming(&lines.head()?, &COLUMNS, dialect).ok_or_else(|| lines.empty())?;
    let preview = header.preview(&lines.head()?);
    let table = Table::under(header, lines, dialect)?;
    let (has, stated) =
        (|column| table.header.has(column), reading.format.filter(|&format| format != Format::Csv));
    let is_switches = !has(START) && has(DOWN_AT) && has(UP_AT) && stated != Some(Format::Events);
    if stated.map_or(
        !is_switches && !has(END) && !has(DURATION) && has(STATE) && (has(TIME) || !has(START)),
        |format| format == Format::Events,
    ) {
        table.check(&requiring(&[TIME, STATE]))?;
        return Ok(events::read(table, reading)?.in_format(Format::Events));
    }
    if is_switches {
        table.check(&COLUMNS)?;
        return intervals::read_switches(table, stated, reading);
    }
    let start = [START, TIME, DOWN_AT]
        .into_iter()
        .find(|&column| has(column) && (column == START || has(DURATION)))
        .unwrap_or(START);
    let end = if has(DURATION) && !has(END) { DURATION } else { END };
    table.check(&requiring(&[start, end]))?;
    // A column of states says of each row what it is. One that holds something else is just extra.
    let vocabulary = Vocabulary::of(table.header.title(STATE), reading);
    let is_state = |row: &Vec<String>| {
        vocabulary.is_up(&row[STATE]).is_some() || ["0", "1"].contains(&row[STATE].as_str())
    };
    let has_states = has(STATE)
        && (dialect.columns.contains_key("state")
            || (stated != Some(Format::Outages) && preview.iter().any(is_state)));
    let format = match stated {
        Some(format) => format,
        None if [start, end]
            .iter()
            .any(|&column| speaks_of_outages(table.header.title(column))) =>
        {
            Format::Outages
        }
        None if has_states => Format::UpIntervals,
        None => unmarked(&table, start)?,
    };
    let mut trace =
        intervals::read(table, [start, end], has_states.then_some(vocabulary), format, reading)?;
    let is_doubtful = stated.is_none()
        && !has_states
        && format == Format::UpIntervals
        && speaks_of_outages(&path.file_name().unwrap_or_default().to_string_lossy());
    trace.facts.repairs.add(
        "files read as up intervals although named after outages (trace.format settles it)",
        is_doubtful.into(),
    );
    Ok(trace)
}

/// Plain intervals are up time, unless another column suggests otherwise.
fn unmarked(table: &Table, start: usize) -> Result<Format> {
    let is_up = words(table.header.title(start))
        .iter()
        .any(|word| ["up", "uptime", "available"].contains(&word.as_str()));
    let is_suspect = |title: &&String| {
        speaks_of_outages(title)
            || words(title).iter().any(|word| word == "reason" || word == "cause")
    };
    match table.header.titles.iter().find(is_suspect).filter(|_| !is_up) {
  Some(title) => Err(table.at_header(format!("the column {} suggests that the rows are outages; set trace.format to \"outages\" or \"up-intervals\"", quoted(title)))),
  None => Ok(Format::UpIntervals),
 }
}
