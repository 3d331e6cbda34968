//! From `[trace]` and `[machines]` to each replication's machines.

use std::sync::Arc;

use rand::RngExt;

use super::document::Fault;
use super::files::Files;
use super::settings::{MachineSettings, Settings, TraceSettings};
use super::{at_most, at_most_one};
use crate::checked::Positive;
use crate::distribution::Distribution;
use crate::error::{Error, quoted};
use crate::input::NameIndex;
use crate::limits;
use crate::platform::{Platform, Speeds};
use crate::rng::{self, Seed};
use crate::select::Churn;
use crate::trace::{AtEnd, Availability, Cut, MODEL_LIMIT, Model, Source, Trace};
use crate::units::Time;

const DEFAULT_COUNT: usize = 16;

enum Origin {
    AlwaysUp,
    File(Arc<Trace>),
    Model(Model),
}

pub(crate) struct Grid {
    origin: Origin,
    trace: TraceSettings,
    platform: Option<Arc<Platform>>,
    /// Where a file lists the machines and another has their trace, each one's row in the trace.
    rows: Option<Vec<Option<u32>>>,
    population: usize,
    speeds: Speeds,
}

/// The machines of one replication.
pub(crate) struct Machines {
    /// Their numbers among all the machines.
    pub(crate) numbers: Vec<u32>,
    pub(crate) availability: Availability,
    pub(crate) speeds: Vec<f64>,
}

impl Grid {
    /// `width` is the number of machines that an ETC matrix has.
    pub(super) fn new(
        settings: &Settings,
        width: Option<usize>,
        files: &mut Files,
    ) -> Result<Self, Fault> {
        let machines = &settings.machines;
        at_most_one(
            "machines",
            &[
                ("speed", machines.speed.is_some()),
                ("heterogeneity", machines.heterogeneity.is_some()),
                ("file", machines.file.is_some()),
            ],
        )?;
        let platform = machines
            .file
            .as_ref()
            .map(|file| files.load("machines.file", file, (), Platform::read))
            .transpose()?;
        let origin =
            settings.trace.as_ref().map_or(Ok(Origin::AlwaysUp), |trace| origin(trace, files))?;
        let trace = settings.trace.clone().unwrap_or_default();
        let rows = match (&platform, &origin) {
            (Some(platform), Origin::File(trace)) => Some(rows_by_name(platform, trace, files)),
            _ => None,
        };
        let speeds = match (&platform, machines.heterogeneity) {
            (Some(platform), _) => Speeds::Listed(platform.clone()),
            (None, Some(factor)) => Speeds::Heterogeneity(factor.0),
            (None, None) => {
                Speeds::Drawn(machines.speed.clone().unwrap_or(Distribution::Fixed(Positive(1.0))))
            }
        };
        let population = population(&origin, &trace, machines, platform.as_deref(), width)?;
        let grid = Self { origin, trace, platform, rows, population, speeds };
        grid.check_counts(machines)?;
        if settings.workload.is_some() {
            grid.check_start()?;
        }
        if let (Origin::Model(model), Some(length)) = (&grid.origin, grid.trace.length) {
            model
                .check_size(grid.count(), length.0)
                .map_err(|cause| Fault::at("trace.length", cause))?;
        }
        Ok(grid)
    }

    fn check_counts(&self, machines: &MachineSettings) -> Result<(), Fault> {
        if self.count() > self.population {
            return Err(Fault::at(
                "trace.sample",
                format!("there are only {} machines to draw from", self.population),
            ));
        }
        match machines.count {
            Some(count) if count.0 != self.population && count.0 != self.count() => Err(Fault::at(
                "machines.count",
                format!(
                    "the trace or the machines file gives {} machines; to use fewer, set trace.sample",
                    self.population
                ),
            )),
            _ => Ok(()),
        }
    }

    fn check_start(&self) -> Result<(), Fault> {
        let Some(end) = self.end() else { return Ok(()) };
        let repeats = self.trace.at_end == AtEnd::Wrap
            && (self.trace.file.is_some() || self.trace.length.is_some());
        let (start, spread) = (self.trace.start(), self.trace.start_spread);
        match (start >= end, start + spread > end) {
            _ if repeats => Ok(()),
            (true, _) => Err(Fault::at(
                "trace.start",
                format!(
                    "the workload would start at {}, but the trace is only {} long",
                    start.readable(),
                    end.readable()
                ),
            )),
            (_, true) => Err(Fault::at(
                "trace.start_spread",
                format!(
                    "a replication could start at {}, but the trace is only {} long",
                    (start + spread).readable(),
                    end.readable()
                ),
            )),
            _ => Ok(()),
        }
    }

    fn end(&self) -> Option<Time> {
        match &self.origin {
            Origin::AlwaysUp => None,
            Origin::File(trace) => Some(trace.end),
            Origin::Model(_) => Some(self.trace.length.map_or(MODEL_LIMIT, |length| length.0)),
        }
    }

    /// The number of machines in a replication.
    pub(crate) fn count(&self) -> usize {
        self.trace.sample.map_or(self.population, |sample| sample.0)
    }

    pub(crate) fn draw(&self, seed: Seed) -> Result<Machines, Fault> {
        let numbers = match self.trace.sample {
            Some(sample) => rng::sample(self.population, sample.0, &mut seed.of("sample").stream()),
            None => (0..self.population as u32).collect(),
        };
        let mut rows: Vec<Option<u32>> = numbers
            .iter()
            .map(|&number| self.rows.as_ref().map_or(Some(number), |rows| rows[number as usize]))
            .collect();
        let source = match (&self.origin, self.trace.length) {
            (Origin::AlwaysUp, _) => Source::AlwaysUp,
            (Origin::File(trace), _) => Source::Recorded(trace.clone(), self.trace.at_end),
            (Origin::Model(model), None) => Source::Endless(*model, seed.of("trace")),
            (Origin::Model(model), Some(length)) => {
                rows = (0..numbers.len() as u32).map(Some).collect();
                Source::Recorded(
                    Arc::new(model.generate(seed.of("trace"), &numbers, length.0)),
                    self.trace.at_end,
                )
            }
        };
        let delay = Time::from_micros(
            (self.trace.start_spread.as_f64() * seed.of("start").stream().random::<f64>()) as i64,
        );
        let speeds = self.speeds.of(seed, &numbers);
        if let Some(speed) = speeds.iter().find(|speed| !speed.is_normal()) {
            return Err(Fault::at(
                "machines.speed",
                format!("a machine drew the speed {speed:e}, which cannot be simulated"),
            ));
        }
        Ok(Machines {
            numbers,
            availability: Availability {
                source,
                rows: rows.into(),
                start: self.trace.start() + delay,
            },
            speeds,
        })
    }

    /// The trace from its time 0, and its length. A model is five weeks long unless told otherwise.
    pub(crate) fn whole_trace(&self, seed: Seed) -> Result<(Availability, Time), Fault> {
        let mut availability = Availability { start: Time::ZERO, ..self.draw(seed)?.availability };
        let end = match &mut availability.source {
            Source::AlwaysUp => {
                return Err(Fault::at("trace", "there is nothing to predict without a [trace]"));
            }
            Source::Endless(..) => Time::WEEK.times(5),
            Source::Recorded(trace, at_end) => {
                *at_end = AtEnd::Stop;
                trace.end
            }
        };
        Ok((availability, end))
    }

    /// A machine's name in the input files, by its number among all the machines.
    pub(crate) fn name(&self, number: u32) -> String {
        match (&self.platform, &self.origin) {
            (Some(platform), _) => platform.names.get(number as usize).to_owned(),
            (None, Origin::File(trace)) => trace.names.get(number as usize).to_owned(),
            (None, _) => number.to_string(),
        }
    }

    /// The outages that a selector may train on.
    pub(crate) fn churn(&self) -> Churn {
        match &self.origin {
            Origin::AlwaysUp => Churn::None,
            Origin::File(trace) => Churn::before(trace, self.trace.start()),
            Origin::Model(model) => Churn::Generated(*model),
        }
    }

    pub(crate) fn is_synthetic(&self) -> bool {
        match &self.origin {
            Origin::AlwaysUp => false,
            Origin::File(trace) => trace.is_synthetic(),
            Origin::Model(_) => true,
        }
    }

    /// Where availability comes from, in words.
    pub(crate) fn trace_name(&self) -> String {
        match (&self.origin, self.trace.file.as_ref().and_then(|file| file.file_name())) {
            (Origin::Model(model), _) => format!("synthetic {} trace", model.name()),
            (_, Some(file)) => format!(
                "{}trace {}",
                if self.is_synthetic() { "synthetic " } else { "" },
                file.display()
            ),
            _ => "always up".to_owned(),
        }
    }
}

fn origin(trace: &TraceSettings, files: &mut Files) -> Result<Origin, Fault> {
    at_most_one("trace", &[("file", trace.file.is_some()), ("model", trace.model.is_some())])?;
    match (&trace.file, trace.model) {
        (Some(_), _) if trace.machines.is_some() => Err(Fault::at(
            "trace.machines",
            "this is for a model; to use fewer of a file's machines, set trace.sample",
        )),
        (None, Some(_)) if trace.from.is_some() || trace.only_seen => Err(Fault::at(
            if trace.only_seen { "trace.only_seen" } else { "trace.from" },
            "this is for a file",
        )),
        (Some(file), _) => {
            let read = {
                let cut = Cut {
                    from: trace.from.unwrap_or_default(),
                    length: trace.length.map(|length| length.0),
                    only_seen: trace.only_seen,
                };
                files.load("trace.file", file, cut, |path| {
                    Trace::read(path)?.cut(cut).map_err(|cause| Error::in_file(path, cause))
                })?
            };
            files.report(&read.repairs);
            Ok(Origin::File(read))
        }
        (_, Some(_)) if trace.length.is_some_and(|length| length.0 > MODEL_LIMIT) => {
            Err(Fault::at("trace.length", "a model is at most 10 years long"))
        }
        (_, Some(model)) => Ok(Origin::Model(model)),
        (None, None) => Err(Fault::at(
            "trace",
            "give a `file` or a `model`, or leave this table out for machines that are always up",
        )),
    }
}

fn population(
    origin: &Origin,
    trace: &TraceSettings,
    machines: &MachineSettings,
    platform: Option<&Platform>,
    width: Option<usize>,
) -> Result<usize, Fault> {
    let stated = trace.machines.or(machines.count).map(|count| count.0);
    let population = match (platform, origin) {
        (Some(platform), _)
            if trace.machines.is_some_and(|count| count.0 != platform.speeds.len()) =>
        {
            return Err(Fault::at(
                "trace.machines",
                format!("the machines file lists {} machines", platform.speeds.len()),
            ));
        }
        (Some(platform), _) => platform.speeds.len(),
        (None, Origin::File(trace)) => trace.machines(),
        (None, Origin::Model(model)) => {
            stated.or(width.filter(|_| trace.sample.is_none())).unwrap_or(model.machines())
        }
        (None, Origin::AlwaysUp) => stated.or(width).unwrap_or(DEFAULT_COUNT),
    };
    at_most(
        if trace.machines.is_some() { "trace.machines" } else { "machines.count" },
        population,
        limits::MACHINES,
        "machines",
    )?;
    Ok(population)
}

fn rows_by_name(platform: &Platform, trace: &Trace, files: &mut Files) -> Vec<Option<u32>> {
    let in_trace = NameIndex::of(&trace.names);
    let rows: Vec<Option<u32>> =
        platform.names.iter().map(|name| in_trace.find(name).map(|row| row as u32)).collect();
    let matched = rows.iter().flatten().count();
    if let Some(first) = rows.iter().position(Option::is_none) {
        files.warn(format!(
            "listed machines that the trace never names, and so are never up: {}, such as {}",
            rows.len() - matched,
            quoted(platform.names.get(first))
        ));
    }
    if matched < trace.machines() {
        files.warn(format!(
            "machines of the trace that the machines file does not list, and so are left out: {}",
            trace.machines() - matched
        ));
    }
    rows
}
