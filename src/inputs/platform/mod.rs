//! Machines and their speeds.

mod flops;
mod simgrid;
mod speeds;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::flops::Flops;
pub(crate) use self::simgrid::is_xml;
pub(crate) use self::speeds::Speeds;
use crate::base::error::{Error, Result, quoted};
use crate::base::limits;
use crate::inputs::text::{self, Column, Dialect, Header, Lines, NameIndex, Names, Repairs, Table};
use crate::inputs::trace::Profile;

const COLUMNS: [Column; 2] = [Column::required(text::MACHINE), Column::required(&["speed"])];

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(transform = crate::base::spellings::with_aliases::<Self>)]
pub(crate) enum Format {
    /// A table of machine,speed.
    #[default]
    Csv,
    /// A SimGrid platform.
    #[serde(alias = "xml")]
    Simgrid,
}

/// What a scenario says about reading its machines.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reading {
    pub(crate) format: Option<Format>,
    pub(crate) dialect: Dialect,
    pub(crate) unit_speed: Option<Flops>,
}

/// Machines as a file lists them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Platform {
    pub(crate) format: Format,
    pub(crate) names: Names,
    pub(crate) speeds: Vec<f64>,
    /// For each machine; empty if none has one.
    pub(crate) profiles: Vec<Option<Arc<Profile>>>,
    /// The files of the profiles, relative to the platform's.
    pub(crate) companions: Vec<PathBuf>,
    pub(crate) repairs: Repairs,
}

pub(crate) fn lists_speeds(lines: &mut Lines, reading: &Reading) -> Result<bool> {
    Ok(Header::naming(&lines.head()?, &COLUMNS, &reading.dialect)
        .is_some_and(|header| header.has(1)))
}

impl Platform {
    pub(crate) fn read(path: &Path, reading: &Reading) -> Result<Self> {
        let format =
            reading.format.unwrap_or(if is_xml(path) { Format::Simgrid } else { Format::Csv });
        let given = reading
            .dialect
            .given()
            .into_iter()
            .chain([("unit_speed", reading.unit_speed.is_some())]);
        text::check_keys(
            "machines",
            format,
            given,
            if format == Format::Csv {
                &["columns", "decimal", "bad_rows"]
            } else {
                &["unit_speed"]
            },
        )
        .map_err(|cause| Error::in_file(path, cause))?;
        match format {
            Format::Csv => {
                read_csv(Table::open(Lines::open_table(path)?, &COLUMNS, &reading.dialect)?)
            }
            Format::Simgrid => simgrid::read(path, reading.unit_speed),
        }
    }
}

fn read_csv(mut table: Table) -> Result<Platform> {
    let (mut names, mut speeds) = (NameIndex::default(), Vec::new());
    table.each_row(|row| {
        row.line.within_limit(speeds.len(), limits::MACHINES, "machines")?;
        let (name, speed) = (row.name()?, row.number(1)?);
        if !speed.is_normal() || speed < 0.0 {
            return Err(row.fault(1, "must be above 0"));
        }
        if !names.insert(&name).1 {
            return Err(row.line.bad_row(format!("machine {} is listed twice", quoted(&name))));
        }
        speeds.push(speed);
        Ok(())
    })?;
    if speeds.is_empty() {
        return Err(table.no_rows());
    }
    Ok(Platform {
        names: names.into_names(),
        speeds,
        repairs: table.finish([0, 1]),
        ..Platform::default()
    })
}
