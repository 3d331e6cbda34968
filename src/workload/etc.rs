//! An ETC (expected time to compute) matrix: the run time of each task on each machine.

use std::path::Path;

use crate::error::{Error, Result};
use crate::input::Lines;
use crate::limits;
use crate::units::Time;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Etc {
    machines: usize,
    /// Task by task.
    times: Vec<Time>,
}

impl Etc {
    pub(crate) fn new(machines: usize, times: Vec<Time>) -> Self {
        Self { machines, times }
    }

    /// Reads a value a line, after a first line `tasks machines 0`. Without that line, `width`
    /// gives the number of machines.
    pub(crate) fn read(path: &Path, width: Option<usize>) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let (mut announced, mut times) = (None, Vec::new());
        while let Some(line) = lines.next_content('#')? {
            match *line.text.split_whitespace().collect::<Vec<_>>() {
                [value] => {
                    line.within_limit(times.len(), limits::ETC_ENTRIES, "run times")?;
                    times.push(line.seconds("run time", value)?);
                }
                [tasks, machines] | [tasks, machines, "0"]
                    if announced.is_none() && times.is_empty() =>
                {
                    announced = Some((
                        line.count("the number of tasks", tasks)?,
                        line.count("the number of machines", machines)?,
                        line.number,
                    ));
                }
                _ => return Err(line.error("expected one run time on the line")),
            }
        }
        let found = times.len();
        match (announced, width) {
            _ if found == 0 => Err(Error::in_file(path, "the matrix holds no run time")),
            (Some((tasks, machines, _)), _) if tasks.checked_mul(machines) == Some(found) => {
                Ok(Self::new(machines, times))
            }
            (Some((tasks, machines, line)), _) => Err(Error::at_line(
                path,
                line,
                format!(
                    "{tasks} tasks on {machines} machines are announced, but {found} run times follow"
                ),
            )),
            (None, Some(machines)) if found % machines == 0 => Ok(Self::new(machines, times)),
            (None, Some(machines)) => Err(Error::in_file(
                path,
                format!("{found} run times do not make whole rows of {machines} machines"),
            )),
            (None, None) => Err(Error::in_file(
                path,
                "the matrix has no first line `tasks machines 0`; give its width as `machines.count`",
            )),
        }
    }

    pub(crate) fn machines(&self) -> usize {
        self.machines
    }

    pub(crate) fn tasks(&self) -> usize {
        self.times.len() / self.machines
    }

    pub(crate) fn row(&self, task: usize) -> &[Time] {
        &self.times[task * self.machines..][..self.machines]
    }

    /// A speed for each machine, for the policies that ask which is fastest: the mean run time
    /// over all machines, divided by that on this one.
    pub(crate) fn apparent_speeds(&self) -> Vec<f64> {
        let total = |machine: usize| {
            self.times[machine..]
                .iter()
                .step_by(self.machines)
                .map(|time| time.as_f64())
                .sum::<f64>()
                .max(1.0)
        };
        let totals: Vec<f64> = (0..self.machines).map(total).collect();
        let mean = totals.iter().sum::<f64>() / self.machines as f64;
        totals.iter().map(|total| mean / total).collect()
    }
}
