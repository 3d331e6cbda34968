//! CloudSim's PlanetLab folders: a file a machine, and a CPU percentage a line. A machine counts as
//! up while its load is under a threshold.

use std::path::{Path, PathBuf};

use super::Reading;
use super::spans::Extent;
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use crate::base::units::Time;
use crate::inputs::text::{self, Lines};
use crate::inputs::trace::{Interval, Trace};

const USUAL_PROBE: Time = Time::MINUTE.times(5);
const USUAL_THRESHOLD: f64 = 50.0;

struct Machine {
    name: String,
    ups: Vec<Interval>,
    end: Time,
}

pub(super) fn read(path: &Path, reading: &Reading) -> Result<Trace> {
    let (mut machines, mut day, mut intervals) = (Vec::new(), None::<PathBuf>, 0);
    text::each_member(path, &mut |member, lines| {
        let folder = member.parent().unwrap_or(member);
        if day.get_or_insert_with(|| folder.to_owned()) != folder {
            return Err(Error::in_file(
                path,
                "it holds files in several folders; name the folder of one day",
            ));
        }
        if machines.len() == limits::MACHINES {
            return Err(Error::in_file(
                path,
                format!("it is over the limit of {} machines", limits::MACHINES),
            ));
        }
        let name = member.file_name().unwrap_or_default().to_string_lossy();
        machines.push(read_machine(name.trim_end_matches(".gz"), lines, reading, &mut intervals)?);
        Ok(())
    })?;
    machines.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some(pair) = machines.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(Error::in_file(
            path,
            format!("machine {} has two files", quoted(&pair[0].name)),
        ));
    }
    let end = machines
        .iter()
        .map(|machine| machine.end)
        .max()
        .ok_or_else(|| Error::in_file(path, "it holds no file"))?;
    let frame = reading.frame(Extent(Interval { start: Time::ZERO, end }), true);
    let mut trace = frame
        .trace(machines.iter().map(|machine| &machine.name).collect(), |machine| {
            machines[machine].ups.iter().copied()
        });
    trace.facts.unknown = machines
        .iter()
        .map(|machine| i128::from((trace.end - machine.end).max(Time::ZERO).as_micros()))
        .sum();
    trace.facts.repairs.add(
        "machines whose files end early, down from then on",
        machines.iter().filter(|machine| machine.end < end).count() as u64,
    );
    Ok(trace)
}

fn read_machine(
    name: &str,
    mut lines: Lines,
    reading: &Reading,
    intervals: &mut usize,
) -> Result<Machine> {
    let (mut ups, mut end) = (Vec::<Interval>::new(), Time::ZERO);
    while let Some(line) = lines.next_content(&['#'])? {
        let (field, start) = (line.text.trim(), end);
        let load = line.number("the CPU load", field)?;
        if !(0.0..=100.0).contains(&load) {
            return Err(line.fault("the CPU load", field, "is not a percentage").into());
        }
        end += reading.probe.unwrap_or(USUAL_PROBE);
        if end > Time::LIMIT {
            return Err(line.error("the samples reach beyond the limit of 250 years"));
        }
        match ups.last_mut() {
            _ if load >= reading.load_threshold.unwrap_or(USUAL_THRESHOLD) => {}
            Some(last) if last.end == start => last.end = end,
            _ => {
                line.within_limit(*intervals, limits::INTERVALS, "intervals")?;
                *intervals += 1;
                ups.push(Interval { start, end });
            }
        }
    }
    if end == Time::ZERO {
        Err(lines.empty())
    } else {
        Ok(Machine { name: name.to_owned(), ups, end })
    }
}
