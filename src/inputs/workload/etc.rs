//! An ETC (expected time to compute) matrix: the run time of each task on each machine.

use crate::base::units::Time;
use crate::inputs::platform::Hosts;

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

    pub(crate) fn machines(&self) -> usize {
        self.machines
    }

    pub(crate) fn tasks(&self) -> usize {
        self.times.len() / self.machines
    }

    pub(crate) fn row(&self, task: usize) -> &[Time] {
        &self.times[task * self.machines..][..self.machines]
    }

    /// The task's run time on the machine that suits it best.
    pub(crate) fn least(&self, task: usize) -> Time {
        self.row(task).iter().copied().min().unwrap_or_default()
    }

    /// With these of its columns, in this order.
    pub(crate) fn with_columns(&self, columns: &[u32]) -> Self {
        let mut times = Vec::with_capacity(self.tasks() * columns.len());
        for row in self.times.chunks(self.machines) {
            times.extend(columns.iter().map(|&column| row[column as usize]));
        }
        Self::new(columns.len(), times)
    }

    /// With a column for each core of a host that had one.
    pub(crate) fn for_cores(&self, hosts: &Hosts) -> Self {
        let rows = self.times.chunks(self.machines).flat_map(|row| hosts.spread(row));
        Self::new(hosts.cores(self.machines - 1).end, rows.collect())
    }

    /// Over all of its tasks.
    pub(crate) fn apparent_speeds(&self) -> Vec<f64> {
        let mut apparent = ApparentSpeeds::new(self.machines);
        self.times.chunks(self.machines).for_each(|row| apparent.add(row));
        apparent.speeds()
    }
}

/// A speed for each machine, for the policies that ask which is fastest: the mean run time over
/// all machines, divided by that on this one.
#[derive(Clone)]
pub(crate) struct ApparentSpeeds {
    totals: Vec<f64>,
}

impl ApparentSpeeds {
    pub(crate) fn new(machines: usize) -> Self {
        Self { totals: vec![0.0; machines] }
    }

    /// Counts one task's run times.
    pub(crate) fn add(&mut self, row: &[Time]) {
        self.totals.iter_mut().zip(row).for_each(|(total, time)| *total += time.as_f64());
    }

    /// All are 1 until a task is counted.
    pub(crate) fn speeds(&self) -> Vec<f64> {
        let totals = self.totals.iter().map(|total| total.max(1.0));
        let mean = totals.clone().sum::<f64>() / self.totals.len() as f64;
        totals.map(|total| mean / total).collect()
    }
}
