//! Godfrey's `.avt` format: a line a machine, `id n start1 end1 ... startn endn`.

use super::{Trace, TraceBuilder};
use crate::error::{Result, quoted};
use crate::input::{Lines, NameIndex};
use crate::limits;

pub(super) fn is_avt(lines: &mut Lines) -> Result<bool> {
    let name = lines.path().to_string_lossy().to_lowercase();
    let first =
        lines.head()?.map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let fields: Vec<&str> = first.unwrap_or_default().split_whitespace().collect();
    let counts_its_intervals = fields
        .get(1)
        .and_then(|count| count.parse::<u32>().ok())
        .is_some_and(|count| fields.len() == 2 + 2 * count as usize);
    Ok(counts_its_intervals || name.trim_end_matches(".gz").ends_with(".avt"))
}

pub(super) fn read(mut lines: Lines) -> Result<Trace> {
    let (mut names, mut trace) = (NameIndex::default(), TraceBuilder::default());
    while let Some(line) = lines.next_content('#')? {
        let fields: Vec<&str> = line.text.split_whitespace().collect();
        let [name, count, times @ ..] = fields.as_slice() else {
            return Err(line.error("expected a machine's id, its number of intervals, then a start and an end for each"));
        };
        let count = line.count("the number of intervals", count)?;
        if times.len() != count.saturating_mul(2) {
            return Err(line.error(format!(
                "the line announces {count} intervals but holds {} times",
                times.len()
            )));
        }
        line.within_limit(names.len(), limits::MACHINES, "machines")?;
        let (machine, true) = names.insert(name) else {
            return Err(line.error(format!("machine {} is listed twice", quoted(name))));
        };
        for pair in times.chunks_exact(2) {
            trace.add(
                &line,
                machine,
                line.seconds("start", pair[0])?,
                line.seconds("end", pair[1])?,
            )?;
        }
    }
    Ok(trace.finish(names.into_names()))
}

impl Trace {
    pub(crate) fn write_avt(&self, path: &std::path::Path, comment: &str) -> Result<()> {
        crate::output::write_with(path, |file| {
            writeln!(file, "# {comment}")?;
            self.names.iter().enumerate().try_for_each(|(machine, name)| {
                write!(file, "{name} {}", self.intervals(machine).len())?;
                self.intervals(machine)
                    .iter()
                    .try_for_each(|up| write!(file, " {} {}", up.start, up.end))?;
                writeln!(file)
            })
        })
    }
}
