//! Logs of the times at which machines come up and go down.

use super::spans::{Extent, Frame};
use super::states::Vocabulary;
use super::tabular::{MACHINE, STATE, TIME};
use super::{Reading, State};
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use crate::base::units::Time;
use crate::inputs::text::{Line, NameIndex, Names, Table};
use crate::inputs::trace::{Interval, Trace};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    machine: u32,
    time: Time,
    is_up: bool,
}

/// Collects events in any order.
#[derive(Default)]
pub(super) struct Events {
    all: Vec<Event>,
    pub(super) extent: Extent,
}

impl Events {
    pub(super) fn add(
        &mut self,
        line: &Line,
        machine: usize,
        time: Time,
        is_up: bool,
    ) -> Result<()> {
        line.within_limit(machine, limits::MACHINES, "machines")?;
        line.within_limit(self.all.len(), limits::INTERVALS, "events")?;
        self.all.push(Event { machine: machine as u32, time, is_up });
        self.extent = self.extent.with(time);
        Ok(())
    }

    /// A machine whose first event takes it down is up until then if `initially` says so. A down and
    /// an up at one instant cancel out, so the order of the rows never matters.
    pub(super) fn into_trace(mut self, names: Names, frame: Frame, initially: State) -> Trace {
        self.all.sort_unstable();
        let (mut rest, end) = (self.all.as_slice(), frame.origin + frame.length);
        let (mut idle, mut changing_at_end) = (0, Vec::new());
        let mut trace = frame.trace(names, |machine| {
            let own = rest.iter().take_while(|event| event.machine as usize == machine).count();
            let (mut ups, mut is_first) = (Vec::<Interval>::new(), true);
            for instant in
                rest.split_off(..own).unwrap_or_default().chunk_by(|a, b| a.time == b.time)
            {
                let (time, balance) = (
                    instant[0].time,
                    instant.iter().map(|event| if event.is_up { 1 } else { -1 }).sum::<i64>(),
                );
                if std::mem::take(&mut is_first) && balance < 0 && initially == State::Up {
                    ups.push(Interval { start: frame.origin, end: Time::NEVER });
                }
                idle += instant.len() as u64;
                match ups.last_mut().filter(|up| up.end == Time::NEVER) {
                    Some(open) if balance < 0 => open.end = time,
                    None if balance > 0 => ups.push(Interval { start: time, end: Time::NEVER }),
                    _ => {
                        idle -= u64::from(time == frame.origin);
                        continue;
                    }
                }
                idle -= 1;
                changing_at_end.extend((time == end).then_some(machine));
            }
            ups.into_iter()
        });
        trace.facts.changing_at_end = changing_at_end;
        trace.facts.repairs.add("events that change no state skipped", idle);
        trace
    }
}

pub(super) fn read(mut table: Table, reading: &Reading) -> Result<Trace> {
    let (vocabulary, mut names, mut events) = (
        Vocabulary::of(table.header.title(STATE), reading),
        NameIndex::default(),
        Events::default(),
    );
    // Each machine's earliest event: its time, whether it goes down, and its line.
    let (mut firsts, path) = (Vec::new(), table.path().to_owned());
    while let Some(row) = table.next()? {
        let ((machine, is_new), time, is_up) =
            (names.insert(row.text(MACHINE)?), row.instant(TIME)?, vocabulary.read(&row, STATE)?);
        events.add(&row.line, machine, time, is_up)?;
        let event = (time, !is_up, row.line.number);
        if is_new { firsts.push(event) } else { firsts[machine] = event.min(firsts[machine]) }
    }
    if firsts.is_empty() {
        return Err(table.no_rows());
    }
    let (names, frame) = (names.into_names(), reading.frame(events.extent, table.is_dated()));
    if let Some(machine) = firsts
        .iter()
        .position(|&(time, goes_down, _)| goes_down && time > frame.origin)
        .filter(|_| reading.initially.is_none())
    {
        let cause = format!(
            "machine {} goes down before the log has it come up; set trace.initially to \"up\" or \
             \"down\" for the time before",
            quoted(&names.get(machine))
        );
        return Err(Error::at_line(&path, firsts[machine].2, cause));
    }
    let mut trace = events.into_trace(names, frame, reading.initially.unwrap_or(State::Down));
    trace.facts.repairs.absorb(&table.repairs);
    Ok(trace)
}
