//! A table of tasks: `task,arrival,work`, and perhaps more.

use super::edges::NamedParents;
use super::jobs::Job;
use super::labels::LabelReader;
use super::sacct::USUAL_STEPS;
use super::{Jobs, Reading, Task};
use crate::base::error::{Result, quoted};
use crate::base::limits;
use crate::base::units::Time;
use crate::inputs::text::{Column, Header, Lines, NameIndex, Refusal, Row, Table, UNIX_LIKE};

pub(super) const TASK: usize = 0;
pub(super) const ARRIVAL: usize = 1;
pub(super) const WORK: usize = 2;
pub(super) const SIZE: usize = 3;
pub(super) const ESTIMATE: usize = 4;
pub(super) const START: usize = 5;
pub(super) const END: usize = 6;
pub(super) const PROCESSORS: usize = 7;

pub(super) const COLUMNS: [Column; 8] = [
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
    Column::only_by_key(&["start"]),
    Column::only_by_key(&["end"]),
    Column::only_by_key(&["processors"]),
];

const PARENTS: usize = COLUMNS.len();
const OUTPUT: usize = PARENTS + 1;
const DEADLINE: usize = PARENTS + 2;
const JOB: usize = PARENTS + 3;
pub(super) const JOB_COLUMN: Column = Column::only_by_key(&["job"]);

/// Parents, outputs, deadlines and jobs count only where the scenario asks for them.
fn all_columns(reading: &Reading) -> Vec<Column<'static>> {
    let parents = match reading.dependencies {
        true => Column::required(&["parents", "dependencies", "depends_on"]),
        false => Column::only_by_key(&["parents"]),
    };
    let output = match reading.has_links {
        true => Column::optional(&["output_size", "output_bytes"]),
        false => Column::only_by_key(&["output_size"]),
    };
    COLUMNS
        .into_iter()
        .chain([parents, output, Column::only_by_key(&["deadline"]), JOB_COLUMN])
        .collect()
}

#[inline]
fn bytes_in(row: &Row, column: usize) -> Result<f64, Refusal> {
    match row.number(column)? {
        bytes if (0.0..f32::MAX.into()).contains(&bytes) => Ok(bytes),
        _ => Err(row.fault(column, "is not a number of bytes")),
    }
}

/// The time from a job's arrival to its deadline. A blank is no deadline.
fn allowed_in(row: &Row, arrival: Time) -> Result<Time, Refusal> {
    if row.is_blank(DEADLINE) {
        return Ok(Time::NEVER);
    }
    Some(row.instant(DEADLINE)? - arrival)
        .filter(|&allowed| allowed >= Time::ZERO)
        .ok_or_else(|| row.fault(DEADLINE, "is before the arrival"))
}

/// Which of the columns a table's jobs are made from.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Whether a run time is an end less a start.
    is_spanned: bool,
    has_sizes: bool,
    has_processors: bool,
    wants_requests: bool,
}

impl Layout {
    /// Refuses a table that lacks a column. `wanted` begins with those above, under any names.
    pub(super) fn of(table: &Table, wanted: &[Column], reading: &Reading) -> Result<Self> {
        let (has, is_keyed) =
            (|column| table.header.has(column), |role| reading.dialect.columns.contains_key(role));
        let has_span_keys = is_keyed("start") || is_keyed("end");
        if has_span_keys && is_keyed("work") {
            return Err(table.at_header("workload.columns names either work, or start and end"));
        }
        let is_spanned = has_span_keys || (!has(WORK) && has(START) && has(END));
        let mut wanted = wanted.to_vec();
        (wanted[WORK].required, wanted[ESTIMATE].required) =
            (!is_spanned, reading.wants_requests());
        (wanted[START].required, wanted[END].required) = (is_spanned, is_spanned);
        table.check(&wanted).map_err(|error| match is_spanned || has(WORK) {
            true => error,
            false => error.adding("a start and an end can stand in for work"),
        })?;
        Ok(Self {
            is_spanned,
            has_sizes: has(SIZE),
            has_processors: has(PROCESSORS),
            wants_requests: reading.wants_requests(),
        })
    }

    pub(super) fn used(self) -> impl Iterator<Item = usize> {
        let spanned = self.is_spanned;
        let used =
            [true, true, !spanned, self.has_sizes, self.wants_requests, spanned, spanned, true];
        (0..COLUMNS.len()).filter(move |&column| used[column])
    }

    #[inline]
    pub(super) fn work(
        self,
        row: &Row,
        duration: impl Fn(usize) -> Result<Option<Time>, Refusal>,
    ) -> Result<Time, Refusal> {
        match self.is_spanned {
            true => Some(row.instant(END)? - row.instant(START)?)
                .filter(|&work| work >= Time::ZERO)
                .ok_or_else(|| row.fault(END, "is before the start")),
            false => duration(WORK)?.map_or_else(|| row.duration(WORK), Ok),
        }
    }

    /// `duration` reads a column of run times or of requested ones, where `None` is no time.
    #[inline]
    pub(super) fn job(
        self,
        row: &Row,
        duration: impl Fn(usize) -> Result<Option<Time>, Refusal>,
    ) -> Result<Job, Refusal> {
        let (arrival, work) = (row.instant(ARRIVAL)?, self.work(row, &duration)?);
        let processors =
            || match row.number(PROCESSORS)? {
                count if count > 0.0 && count <= limits::TASKS as f64 => Ok(count.ceil() as u32),
                _ => Err(row
                    .fault(PROCESSORS, &format!("must be above 0, and at most {}", limits::TASKS))),
            };
        Ok(Job {
            task: Task { arrival, work },
            bytes: self.has_sizes.then(|| bytes_in(row, SIZE)).transpose()?,
            processors: self.has_processors.then(processors).transpose()?,
            request: if self.wants_requests { duration(ESTIMATE)? } else { None },
        })
    }

    /// Refuses a name that would be repeated past all bounds, once for each processor.
    pub(super) fn check_name(self, row: &Row, name: &str) -> Result<(), Refusal> {
        match self.has_processors && name.len() > limits::NAME_BYTES {
            true => {
                Err(row.fault(TASK, &format!("is over the limit of {} bytes", limits::NAME_BYTES)))
            }
            false => Ok(()),
        }
    }
}

pub(super) fn is_named(head: &[&str], reading: &Reading) -> bool {
    // The comments of a job log name its fields too.
    let is_comment = |line: &&&str| {
        line.trim_start().starts_with('#')
            || line.trim_start().starts_with(';') && line.matches(';').count() < 3
    };
    let rows: Vec<&str> = head.iter().filter(|line| !is_comment(line)).copied().collect();
    Header::naming(&rows, &all_columns(reading), &reading.dialect)
        .is_some_and(|header| header.has(ARRIVAL) && header.has(WORK))
}

pub(super) fn read(lines: Lines, reading: &Reading) -> Result<Jobs> {
    let (origin, wanted) = (lines.origin(), all_columns(reading));
    let (mut table, _) = Table::unchecked(lines, &wanted, &reading.dialect)?;
    let (layout, has_names) = (Layout::of(&table, &wanted, reading)?, table.header.has(TASK));
    let [has_outputs, has_deadlines] = [OUTPUT, DEADLINE].map(|own| table.header.has(own));
    let mut parents = table.header.has(PARENTS).then(NamedParents::default);
    let mut labels = LabelReader::new(&mut table, JOB, reading)?;
    let (mut names, mut jobs) = (NameIndex::default(), Jobs::default());
    // A table that was made from Slurm's log lists the steps of job 7 after it, as `7.batch` or `7.0`.
    let (mut is_from_slurm, mut steps) = (table.header.title(TASK) == "JobID", 0);
    table.each_row(|row| {
        row.line.within_limit(names.len(), limits::TASKS, "tasks")?;
        let name = if has_names { row.name()? } else { names.len().to_string().into() };
        // On short names, the first test costs far less than the split.
        if name.bytes().any(|byte| byte == b'.')
            && let Some((job, step)) = name.split_once('.')
            && (is_from_slurm || USUAL_STEPS.contains(&step) && job.starts_with(char::is_numeric))
            && names.find(job).is_some()
        {
            (is_from_slurm, steps) = (true, steps + 1);
            return Ok(());
        }
        layout.check_name(row, &name)?;
        let job = layout.job(row, |column| {
            (!row.field(column).is_empty()).then(|| row.duration(column)).transpose()
        })?;
        let output = has_outputs.then(|| bytes_in(row, OUTPUT)).transpose()?;
        let allowed = has_deadlines.then(|| allowed_in(row, job.task.arrival)).transpose()?;
        if !names.insert(&name).1 {
            return Err(row.line.bad_row(format!("task {} is listed twice", quoted(&name))));
        }
        if let Some(parents) = parents.as_mut().filter(|_| !row.is_blank(PARENTS)) {
            parents.note(row.line.number, jobs.jobs.len(), row.field(PARENTS));
        }
        jobs.label_rows.extend(labels.as_mut().map(|own| own.read(row)).transpose()?);
        jobs.output_bytes.extend(output);
        jobs.allowed.extend(allowed);
        jobs.push(&job, reading);
        Ok(())
    })?;
    jobs.repairs.add("steps of jobs skipped", steps);
    let pairs = parents.map(|parents| parents.resolve(&names)).transpose();
    jobs.parents = pairs.map_err(|(line, cause)| origin.error(line, cause))?;
    (jobs.names, jobs.labels) = (names.into_names(), labels);
    finish(jobs, table, layout.used().chain([PARENTS, OUTPUT, DEADLINE]), reading)
}

/// Counts arrivals from their origin, and takes over what the table passed over.
pub(super) fn finish(
    mut jobs: Jobs,
    table: Table,
    used: impl Iterator<Item = usize>,
    reading: &Reading,
) -> Result<Jobs> {
    let first = jobs.jobs.iter().map(|job| job.arrival).min().ok_or_else(|| table.no_rows())?;
    if !table.is_dated() && reading.dialect.time_unit.is_none() {
        let last = jobs.jobs.iter().fold(first, |latest, job| latest.max(job.arrival));
        jobs.repairs.doubt_clock(first, last);
    }
    if table.is_dated() || first >= UNIX_LIKE {
        jobs.jobs.iter_mut().for_each(|job| job.arrival -= first);
        jobs.repairs
            .add("clocks in Unix time, counted from their earliest", (!table.is_dated()).into());
    }
    let used = used.chain(jobs.labels.iter().flat_map(LabelReader::used));
    jobs.repairs.absorb(&table.finish(used));
    Ok(jobs)
}
