//! Tasks: generated, or read from a list, a job log or a matrix of run times.

mod csv;
mod etc;
mod etc_model;
mod generate;
mod swf;

use std::path::Path;

pub(crate) use etc::Etc;
pub(crate) use etc_model::{Consistency, EtcModel};
pub(crate) use generate::{Arrivals, Generator};

use crate::error::Result;
use crate::input::{Lines, Names, Repairs};
use crate::units::{TaskId, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) arrival: Time,
    /// Its run time on a machine of speed 1.
    pub(crate) work: Time,
}

/// Tasks in order of arrival; those that arrive together keep the order of their file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Workload {
    pub(crate) tasks: Vec<Task>,
    /// Empty when no size is given.
    pub(crate) bytes: Vec<f32>,
    /// Empty when tasks go by their numbers.
    pub(crate) names: Names,
    pub(crate) repairs: Repairs,
}

impl Workload {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let mut workload =
            if swf::is_swf(&mut lines)? { swf::read(lines)? } else { csv::read(lines)? };
        workload.sort_by_arrival();
        Ok(workload)
    }

    pub(crate) fn name(&self, task: TaskId) -> String {
        if self.names.len() == 0 {
            task.to_string()
        } else {
            self.names.get(task.index()).to_owned()
        }
    }

    fn sort_by_arrival(&mut self) {
        if self.tasks.is_sorted_by_key(|task| task.arrival) {
            return;
        }
        let mut order: Vec<usize> = (0..self.tasks.len()).collect();
        order.sort_by_key(|&index| self.tasks[index].arrival);
        self.tasks = order.iter().map(|&index| self.tasks[index]).collect();
        self.bytes = order.iter().filter_map(|&index| self.bytes.get(index).copied()).collect();
        self.names = order.iter().map(|&index| self.names.get(index)).collect();
    }
}
