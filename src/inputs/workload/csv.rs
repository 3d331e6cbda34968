//! Tasks as `task,arrival,work`, with an optional `size` in bytes and `estimate`.

use super::{Jobs, Reading, Task};
use crate::base::error::{Result, quoted};
use crate::base::limits;
use crate::inputs::text::{Column, Header, Lines, NameIndex, Table, UNIX_LIKE};

const COLUMNS: [Column; 5] = [
    Column::optional(&["task", "task_id", "job", "job_id", "id", "name"]),
    Column::required(&[
        "arrival",
        "arrival_time",
        "submit",
        "submit_time",
        "submitted",
        "submission_time",
        "release",
        "release_time",
    ]),
    Column::required(&["work", "run_time", "duration", "elapsed"]),
    Column::optional(&["size", "size_bytes", "bytes"]),
    Column::optional(&["estimate", "requested", "requested_time", "time_limit"]),
];

pub(super) fn is_named(head: &[&str], reading: &Reading) -> bool {
    // The comments of a job log name its fields too.
    let is_comment = |line: &&&str| {
        line.trim_start().starts_with('#')
            || line.trim_start().starts_with(';') && line.matches(';').count() < 3
    };
    let rows: Vec<&str> = head.iter().filter(|line| !is_comment(line)).copied().collect();
    !reading.dialect.columns.is_empty()
        || Header::naming(&rows, &COLUMNS, &reading.dialect)
            .is_some_and(|header| header.has(1) && header.has(2))
}

pub(super) fn read(lines: Lines, reading: &Reading) -> Result<Jobs> {
    let mut columns = COLUMNS;
    columns[4].required = reading.wants_requests();
    let mut table = Table::open(lines, &columns, &reading.dialect)?;
    let (has_names, has_sizes) = (table.header.has(0), table.header.has(3));
    let (mut names, mut jobs) = (NameIndex::default(), Jobs::default());
    let (is_sacct, mut steps) = (table.header.title(0) == "JobID", 0);
    while let Some(row) = table.next()? {
        row.line.within_limit(names.len(), limits::TASKS, "tasks")?;
        // Slurm's sacct lists each step of job 7 as 7.batch, 7.0 and so on.
        if is_sacct
            && row.field(0).split_once('.').is_some_and(|(job, _)| names.find(job).is_some())
        {
            steps += 1;
            continue;
        }
        let (_, is_new) = if has_names {
            names.insert(row.text(0)?)
        } else {
            names.insert(&names.len().to_string())
        };
        if !is_new {
            return Err(row.line.error(format!("task {} is listed twice", quoted(row.field(0)))));
        }
        jobs.jobs.push(Task { arrival: row.instant(1)?, work: row.duration(2)? });
        if has_sizes {
            match row.number(3)? as f32 {
                bytes if bytes >= 0.0 && bytes.is_finite() => jobs.bytes.push(bytes),
                _ => return Err(row.fault(3, "is not a number of bytes")),
            }
        }
        if reading.wants_requests() {
            jobs.requests.push((!row.field(4).is_empty()).then(|| row.duration(4)).transpose()?);
        }
    }
    let first = jobs.jobs.iter().map(|job| job.arrival).min().ok_or_else(|| table.no_rows())?;
    table.repairs.add("steps of jobs skipped", steps);
    if !table.is_dated() && reading.dialect.time_unit.is_none() {
        table.repairs.doubt_clock(
            first,
            jobs.jobs.iter().fold(first, |latest, job| latest.max(job.arrival)),
        );
    }
    if table.is_dated() || first >= UNIX_LIKE {
        jobs.jobs.iter_mut().for_each(|job| job.arrival -= first);
        table
            .repairs
            .add("clocks in Unix time, counted from their earliest", (!table.is_dated()).into());
    }
    Ok(Jobs { names: names.into_names(), repairs: table.repairs, ..jobs })
}
