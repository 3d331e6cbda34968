//! The Standard Workload Format of the Parallel Workloads Archive.

use super::{Task, Workload};
use crate::error::{Error, Result, quoted};
use crate::input::{Lines, NameIndex};
use crate::limits;
use crate::units::Time;

const FIELDS: usize = 18;

pub(super) fn is_swf(lines: &mut Lines) -> Result<bool> {
    let name = lines.path().to_string_lossy().to_lowercase();
    let first =
        lines.head()?.map(str::trim).find(|line| !line.is_empty() && !line.starts_with(';'));
    let numbers = first
        .unwrap_or_default()
        .split_whitespace()
        .take_while(|field| field.parse::<f64>().is_ok());
    Ok(numbers.count() >= FIELDS || name.trim_end_matches(".gz").ends_with(".swf"))
}

pub(super) fn read(mut lines: Lines) -> Result<Workload> {
    let (mut jobs, mut workload) = (NameIndex::default(), Workload::default());
    let mut first_submission = Time::NEVER;
    while let Some(line) = lines.next_content(';')? {
        let fields: Vec<&str> = line.text.split_whitespace().collect();
        if fields.len() < FIELDS {
            return Err(line
                .error(format!("a job has {FIELDS} fields, but this line has {}", fields.len())));
        }
        let job = fields[0];
        if !jobs.insert(job).1 {
            return Err(line.error(format!("job {} is listed twice", quoted(job))));
        }
        let arrival = line.seconds("submit time", fields[1])?;
        first_submission = first_submission.min(arrival);
        if line.number("run time", fields[3])? < 0.0 {
            workload.repairs.add("jobs of unknown run time skipped", 1);
            continue;
        }
        let work = line.seconds("run time", fields[3])?;
        let known = [
            line.number("processors", fields[4])?,
            line.number("requested processors", fields[7])?,
        ]
        .into_iter()
        .find(|&count| count >= 1.0);
        workload.repairs.add("jobs of unknown width given one processor", known.is_none().into());
        let processors = known.map_or(1, |count| count.ceil() as usize);
        line.within_limit(
            workload.tasks.len().saturating_add(processors - 1),
            limits::TASKS,
            "tasks",
        )?;
        for processor in 0..processors {
            workload.tasks.push(Task { arrival, work });
            match processors {
                1 => workload.names.push(job),
                _ => workload.names.push(&format!("{job}#{processor}")),
            }
        }
    }
    if workload.tasks.is_empty() {
        return Err(Error::in_file(lines.path(), "the log holds no job with a known run time"));
    }
    workload.tasks.iter_mut().for_each(|task| task.arrival -= first_submission);
    Ok(workload)
}
