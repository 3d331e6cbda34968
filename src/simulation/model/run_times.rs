//! How long work takes on each machine.

use std::sync::Arc;

use crate::base::units::{MachineId, TaskId, Time};
use crate::inputs::workload::Etc;

/// Turns a task's *demand* into a run time. A demand is microseconds of work at speed 1, or under
/// an ETC matrix a multiple of the task's row, so that true and estimated, whole and partly done
/// tasks all take the same form.
#[derive(Clone)]
pub(crate) struct RunTimes {
    pub(crate) speeds: Arc<[f64]>,
    pub(crate) matrix: Option<Arc<Etc>>,
}

impl RunTimes {
    /// The demand of a whole task.
    pub(crate) fn demand(&self, work: Time) -> f64 {
        if self.matrix.is_some() { 1.0 } else { work.as_f64() }
    }

    pub(crate) fn of(&self, task: TaskId, demand: f64, machine: MachineId) -> Time {
        match &self.matrix {
            Some(matrix) => matrix.row(task.index())[machine.index()].scaled(demand),
            None => Time::nearest(demand / self.speeds[machine.index()]),
        }
    }

    /// The demand that a machine meets by computing for `time`.
    pub(crate) fn met(&self, task: TaskId, machine: MachineId, time: Time) -> f64 {
        match &self.matrix {
            Some(matrix) => {
                time.as_f64() / matrix.row(task.index())[machine.index()].as_f64().max(1.0)
            }
            None => time.as_f64() * self.speeds[machine.index()],
        }
    }

    /// A demand as work: under a matrix, the mean run time over the machines.
    pub(crate) fn work(&self, task: TaskId, demand: f64) -> f64 {
        match &self.matrix {
            Some(matrix) => {
                demand * matrix.row(task.index()).iter().map(|time| time.as_f64()).sum::<f64>()
                    / matrix.machines() as f64
            }
            None => demand,
        }
    }

    /// The work that computing for `time` stands for: just the time, under a matrix.
    pub(crate) fn work_in(&self, machine: MachineId, time: Time) -> Time {
        if self.matrix.is_some() { time } else { time.scaled(self.speeds[machine.index()]) }
    }
}
