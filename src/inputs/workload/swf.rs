//! The job logs of the Parallel Workloads Archive (SWF) and of the Grid Workloads Archive (GWF).

use super::{Format, Jobs, Reading, Task};
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use crate::base::units::Time;
use crate::inputs::text::{Line, Lines, NameIndex};

const SWF_FIELDS: usize = 18;
/// GWF has 29, of which copies keep at least those that it shares with SWF.
const GWF_FIELDS: usize = 5;
const COMMENTS: [char; 2] = [';', '#'];

pub(super) fn detect(lines: &mut Lines) -> Result<Option<Format>> {
    let extension = lines.extension();
    let words = lines.first_words(&COMMENTS)?;
    let is_number = |word: &&str| word.parse::<f64>().is_ok();
    // An .avt line is numbers too, but announces how many.
    let is_job = words.len() >= SWF_FIELDS
        && words[1..11].iter().all(is_number)
        && (words.contains(&"-1") || words[1].parse() != Ok(words.len() / 2 - 1));
    Ok(match extension.as_str() {
        "swf" => Some(Format::Swf),
        "gwf" => Some(Format::Gwf),
        "avt" => None,
        _ => is_job.then(|| {
            if words[..SWF_FIELDS].iter().all(is_number) { Format::Swf } else { Format::Gwf }
        }),
    })
}

pub(super) fn read(mut lines: Lines, format: Format, reading: &Reading) -> Result<Jobs> {
    let (mut seen, mut jobs, mut first_submission) =
        (NameIndex::default(), Jobs { format, ..Jobs::default() }, Time::NEVER);
    let mut least = if format == Format::Swf { SWF_FIELDS } else { GWF_FIELDS };
    while let Some(line) = lines.next_content(&COMMENTS)? {
        let fields: Vec<&str> = line.text.split_whitespace().collect();
        if fields.len() < least {
            return Err(
                line.error(format!("a job has {least} fields, but this line has {}", fields.len()))
            );
        }
        if seen.len() == 0 {
            // A later line that is shorter than the first was cut off.
            least = least.max(fields.len().min(11));
            if fields[..GWF_FIELDS].iter().all(|field| {
                field.starts_with(char::is_alphabetic) && field.parse::<f64>().is_err()
            }) {
                jobs.repairs.add("lines of column names skipped", 1);
                continue;
            }
        }
        line.within_limit(seen.len(), limits::TASKS, "jobs")?;
        if fields[0].len() > limits::NAME_BYTES {
            return Err(line
                .error(format!("the job's id is over the limit of {} bytes", limits::NAME_BYTES)));
        }
        match (seen.insert(fields[0]).1, fields.get(10)) {
            (true, _) => {}
            (false, Some(&("2" | "3" | "4"))) => {
                jobs.repairs.add("lines on parts of a job skipped", 1);
                continue;
            }
            (false, _) => {
                return Err(line.error(format!("job {} is listed twice", quoted(fields[0]))));
            }
        }
        if line.number("submit time", fields[1])? == -1.0 {
            jobs.skip("jobs of unknown submit time skipped", 1);
            continue;
        }
        let arrival = line.seconds("submit time", fields[1])?;
        first_submission = first_submission.min(arrival);
        if line.number("run time", fields[3])? < 0.0 {
            jobs.skip("jobs of unknown run time skipped", 1);
            continue;
        }
        jobs.add(&line, &fields, arrival, reading)?;
    }
    if jobs.jobs.is_empty() {
        return Err(if seen.len() == 0 {
            lines.empty()
        } else {
            Error::in_file(lines.path(), "the log holds no job with a known run time")
        });
    }
    jobs.jobs.iter_mut().for_each(|job| job.arrival -= first_submission);
    Ok(jobs)
}

impl Jobs {
    fn add(
        &mut self,
        line: &Line,
        fields: &[&str],
        arrival: Time,
        reading: &Reading,
    ) -> Result<()> {
        let field = |position: usize| fields.get(position).copied().unwrap_or("-1");
        let known =
            [line.number("processors", field(4))?, line.number("requested processors", field(7))?]
                .into_iter()
                .find(|&count| count >= 1.0);
        if known.is_some_and(|count| count > limits::TASKS as f64) {
            return Err(line.error(format!(
                "the job's processors are over the limit of {} tasks",
                limits::TASKS
            )));
        }
        self.repairs.add("jobs of unknown width given one processor", known.is_none().into());
        self.processors.push(known.map_or(1, |count| count.ceil() as u32));
        self.jobs.push(Task { arrival, work: line.seconds("run time", field(3))? });
        self.names.push(field(0));
        if reading.wants_requests() {
            self.requests.push(
                (line.number("requested time", field(8))? > 0.0)
                    .then(|| line.seconds("requested time", field(8)))
                    .transpose()?,
            );
        }
        Ok(())
    }
}
