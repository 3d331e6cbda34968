//! Recorded shares: a table of `machine,time,share`, CloudSim's CPU load, or SimGrid's speed profiles.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Load, Shares, Step};
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use crate::base::units::Time;
use crate::inputs::platform::{self, Platform};
use crate::inputs::text::{
    self, Column, Dialect, Lines, NameIndex, Names, Refusal, Repairs, Row, Table, UNIX_LIKE,
};
use crate::inputs::trace::{USUAL_PROBE, read_cpu_loads};

const TIME: usize = 1;
const SHARE: usize = 2;
const COLUMNS: [Column; 3] = [
    Column::required(text::MACHINE),
    Column::required(&["time", "timestamp", "start", "from"]),
    Column::required(&["share", "capacity"]),
];

/// What a scenario says about reading its shares.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    pub(crate) dialect: Dialect,
    pub(crate) probe: Option<Time>,
    pub(crate) repeat: Option<Time>,
    /// The time since 1970 that is trace time 0, if the trace says.
    pub(crate) origin: Option<Time>,
}

#[derive(Default)]
pub(crate) struct CapacityFile {
    pub(crate) names: Names,
    pub(crate) loads: Vec<Load>,
    /// Whether its times were dates or Unix times.
    pub(crate) is_dated: bool,
    /// The time of a table's earliest row.
    pub(crate) begins: Time,
    /// The time of the last change, unless the shares repeat.
    pub(crate) last_change: Option<Time>,
    /// The files of the profiles, relative to this one.
    pub(crate) companions: Vec<PathBuf>,
    pub(crate) repairs: Repairs,
}

impl CapacityFile {
    pub(crate) fn read(path: &Path, reading: &Reading) -> Result<Self> {
        let (format, useful, read): (_, _, fn(&Path, &Reading) -> Result<Self>) = match () {
            () if text::is_bundle(path) => ("cloudsim", "probe", Self::of_cpu_loads),
            () if platform::is_xml(path) => ("simgrid", "", Self::of_profiles),
            () => ("csv", "repeat columns time_unit date_order decimal bad_rows", Self::of_table),
        };
        let own = [("probe", reading.probe.is_some()), ("repeat", reading.repeat.is_some())];
        let given = own.into_iter().chain(reading.dialect.given());
        text::check_keys(reading.dialect.table, format, given, &Vec::from_iter(useful.split(' ')))
            .map_err(|cause| Error::in_file(path, cause))?;
        read(path, reading)
    }

    fn of(names: Names, shares: impl Iterator<Item = Option<Shares>>) -> Self {
        let mut last_change = Time::ZERO;
        let load = |shares: Option<Shares>| {
            let Some(shares) = shares else { return Load::None };
            let last = shares.steps.last().filter(|_| shares.period.is_none());
            last_change = last_change.max(last.map_or(Time::NEVER, |step| step.0));
            Load::Recorded(Arc::new(shares))
        };
        let loads = shares.map(load).collect();
        let last_change = Some(last_change).filter(|&time| time < Time::NEVER);
        Self { names, loads, last_change, ..Self::default() }
    }

    /// The grid gets what the load leaves. A day is all that there is of it, so each file repeats.
    fn of_cpu_loads(path: &Path, reading: &Reading) -> Result<Self> {
        let probe = reading.probe.unwrap_or(USUAL_PROBE);
        let machines = read_cpu_loads(path, probe, |loads| {
            let steps =
                (0..).zip(loads).map(|(at, load)| (probe.times(at), (100.0 - load) / 100.0));
            let steps: Vec<Step> = steps.collect();
            let length = probe.times(steps.len() as i64);
            (steps.len(), (length, Shares::new(steps, Some(length))))
        })?;
        let longest = machines.iter().map(|own| own.1.0).max().unwrap_or_default();
        let shorter = machines.iter().filter(|own| own.1.0 < longest).count();
        let names = machines.iter().map(|own| &own.0).collect();
        let mut file = Self::of(names, machines.into_iter().map(|own| Some(own.1.1)));
        file.repairs.add("machines whose files end early, and so repeat sooner", shorter as u64);
        Ok(file)
    }

    fn of_profiles(path: &Path, _: &Reading) -> Result<Self> {
        let reading = platform::Reading { wants_speed_profiles: true, ..Default::default() };
        let Platform { names, profiles, companions, .. } = Platform::read(path, &reading)?;
        if profiles.is_empty() {
            return Err(Error::in_file(path, "no host has a speed profile"));
        }
        let steps = profiles.iter().flatten().map(|own| own.events.len());
        if steps.fold(0, usize::saturating_add) > limits::INTERVALS {
            let cause = format!("the profiles are over the limit of {} events", limits::INTERVALS);
            return Err(Error::in_file(path, cause));
        }
        let shares = profiles
            .iter()
            .map(|own| own.as_ref().map(|own| Shares::new(own.events.clone(), own.period)));
        Ok(Self { companions, ..Self::of(names, shares) })
    }

    fn of_table(path: &Path, reading: &Reading) -> Result<Self> {
        let mut table = Table::open(Lines::open_table(path)?, &COLUMNS, &reading.dialect)?;
        let (mut names, mut rows) = (NameIndex::default(), Vec::new());
        let title = table.header.title(SHARE).to_lowercase();
        let is_percent = title.contains('%') || title.contains("percent");
        table.each_row(|row| {
            row.line.within_limit(rows.len(), limits::INTERVALS, "rows")?;
            row.line.within_limit(names.len(), limits::MACHINES, "machines")?;
            let (name, time, share) = (row.name()?, row.instant(TIME)?, share_in(row, is_percent)?);
            rows.push(Record {
                machine: names.insert(&name).0,
                time,
                line: row.line.number,
                share,
            });
            Ok(())
        })?;
        let earliest = rows.iter().map(|row| row.time).min().ok_or_else(|| table.no_rows())?;
        let latest = rows.iter().fold(earliest, |latest, row| latest.max(row.time));
        let is_dated = table.is_dated();
        let mut repairs = table.finish(0..COLUMNS.len());
        if !is_dated && reading.dialect.time_unit.is_none() {
            repairs.doubt_clock(earliest, latest);
        }
        let mut origin = Time::ZERO;
        let is_dated = is_dated || earliest >= UNIX_LIKE;
        if is_dated {
            origin = reading.origin.unwrap_or(earliest);
            repairs.add("clocks counted from their earliest time", reading.origin.is_none().into());
        }
        let names = names.into_names();
        rows.sort_unstable_by_key(|row| (row.machine, row.time, row.line));
        let clash = |pair: &&[Record]| {
            (pair[0].machine, pair[0].time) == (pair[1].machine, pair[1].time)
                && pair[0].share != pair[1].share
        };
        if let Some([first, second]) = rows.windows(2).find(clash) {
            let name = quoted(&names.get(first.machine));
            let cause =
                format!("line {} gives machine {name} another share at this time", first.line);
            return Err(Error::at_line(path, second.line, cause));
        }
        if let Some(row) =
            rows.iter().find(|row| reading.repeat.is_some_and(|lap| row.time - origin > lap))
        {
            let cause = format!("this time is after {}", reading.dialect.key("repeat"));
            return Err(Error::at_line(path, row.line, cause));
        }
        let early = rows.iter().filter(|row| row.time < origin).count();
        repairs.add(
            "rows from before the trace, of which each machine's last holds at its time 0",
            early as u64,
        );
        let at_seam = rows.iter().filter(|row| Some(row.time - origin) == reading.repeat);
        repairs.add(
            "rows at the very time at which the table repeats skipped",
            at_seam.count() as u64,
        );
        repairs.add(
            "machines kept apart whose names differ just in case or encoding",
            names.look_alikes() as u64,
        );
        let shares = rows.chunk_by(|a, b| a.machine == b.machine).map(|own| {
            let steps = own.iter().map(|row| ((row.time - origin).max(Time::ZERO), row.share));
            // Each lap is to be like the first, in which the share is 1 until a row says otherwise.
            Some(Shares::new(
                [(Time::ZERO, 1.0)].into_iter().chain(steps).collect(),
                reading.repeat,
            ))
        });
        Ok(Self { repairs, is_dated, begins: earliest - origin, ..Self::of(names, shares) })
    }
}

struct Record {
    machine: usize,
    time: Time,
    line: u64,
    share: f64,
}

/// A spreadsheet saves a cell that it shows as a percentage with the sign.
fn share_in(row: &Row, is_percent: bool) -> Result<f64, Refusal> {
    let share = match row.field(SHARE).strip_suffix('%') {
        Some(percent) => row.line.number("the share", percent.trim_end())? / 100.0,
        None => row.number(SHARE)? / if is_percent { 100.0 } else { 1.0 },
    };
    (0.0..=1.0)
        .contains(&share)
        .then_some(share.abs())
        .ok_or_else(|| row.fault(SHARE, "is not from 0 to 1, or from 0 to 100%"))
}
