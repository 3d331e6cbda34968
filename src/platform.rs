//! Machines and their speeds.

use std::path::Path;
use std::sync::Arc;

use rand::RngExt;

use crate::checked::Positive;
use crate::distribution::Distribution;
use crate::error::{Result, quoted};
use crate::input::{Column, Lines, NameIndex, Names, Table};
use crate::limits;
use crate::rng::Seed;

/// Machines as a file lists them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Platform {
    pub(crate) names: Names,
    pub(crate) speeds: Vec<f64>,
}

impl Platform {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut table = Table::open(
            Lines::open(path)?,
            &[Column::required(&["machine"]), Column::required(&["speed"])],
        )?;
        let (mut names, mut speeds) = (NameIndex::default(), Vec::new());
        while let Some(row) = table.next()? {
            row.line.within_limit(speeds.len(), limits::MACHINES, "machines")?;
            if !names.insert(row.text(0)?).1 {
                return Err(row
                    .line
                    .error(format!("machine {} is listed twice", quoted(row.field(0)))));
            }
            match row.number(1)? {
                speed if speed > 0.0 => speeds.push(speed),
                _ => return Err(row.fault(1, "must be above 0")),
            }
        }
        if speeds.is_empty() {
            return Err(table.no_rows());
        }
        Ok(Self { names: names.into_names(), speeds })
    }
}

/// How machines get their speeds.
#[derive(Clone, Debug)]
pub(crate) enum Speeds {
    Drawn(Distribution<Positive>),
    /// Uniform over `[1, 1 + h]`, with both ends present.
    Heterogeneity(f64),
    Listed(Arc<Platform>),
}

impl Speeds {
    /// The speeds of the machines with these numbers.
    pub(crate) fn of(&self, seed: Seed, machines: &[u32]) -> Vec<f64> {
        let stream = |machine: u32| seed.of("speed").at(machine as usize).stream();
        match self {
            Self::Listed(platform) => {
                machines.iter().map(|&machine| platform.speeds[machine as usize]).collect()
            }
            Self::Drawn(speed) => {
                machines.iter().map(|&machine| speed.draw(&mut stream(machine))).collect()
            }
            Self::Heterogeneity(factor) => {
                let mut draws: Vec<f64> =
                    machines.iter().map(|&machine| stream(machine).random()).collect();
                let order = |a: &usize, b: &usize| draws[*a].total_cmp(&draws[*b]);
                if let (Some(slowest), Some(fastest)) =
                    ((0..draws.len()).min_by(order), (0..draws.len()).max_by(order))
                {
                    draws[fastest] = 1.0;
                    draws[slowest] = 0.0;
                }
                draws.into_iter().map(|draw| 1.0 + factor * draw).collect()
            }
        }
    }
}
