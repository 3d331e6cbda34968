//! Godfrey's `.avt` format: a line a machine, `id n start1 end1 ... startn endn`.

use super::Reading;
use super::spans::Spans;
use crate::base::error::{Result, quoted};
use crate::base::limits;
use crate::inputs::text::{Lines, NameIndex};
use crate::inputs::trace::Trace;

/// Whether the first line holds as many times as it announces.
pub(super) fn is_avt(lines: &mut Lines) -> Result<bool> {
    let words = lines.first_words(&['#'])?;
    Ok(words
        .get(1)
        .and_then(|count| count.parse::<u32>().ok())
        .is_some_and(|count| words.len() == 2 + 2 * count as usize))
}

pub(super) fn read(mut lines: Lines, reading: &Reading) -> Result<Trace> {
    let (mut names, mut trace) = (NameIndex::default(), Spans::default());
    while let Some(line) = lines.next_content(&['#'])? {
        let fields: Vec<&str> = line.text.split_whitespace().collect();
        let [name, count, times @ ..] = fields.as_slice() else {
            return Err(line.error(
                "expected a machine's id, its number of intervals, then a start and an end for \
                 each",
            ));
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
    if names.len() == 0 {
        return Err(lines.empty());
    }
    let frame = reading.frame(trace.extent, false);
    Ok(trace.into_trace(names.into_names(), frame))
}

impl Trace {
    pub(crate) fn write_avt(&self, path: &std::path::Path, comment: &str) -> Result<()> {
        crate::base::output::write_with(path, |file| {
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
