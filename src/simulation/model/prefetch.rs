//! Where the view keeps a machine or a task, for the engine to fetch them into the cache early.

use prefetch_index::prefetch_index;

use super::View;
use crate::base::units::MachineId;

impl View {
    pub(crate) fn prefetch_machine(&self, machine: MachineId) {
        prefetch_index(&self.machines.all, machine.index());
        prefetch_index(&self.machines.starts, machine.index());
        prefetch_index(&self.estimates.speeds, machine.index());
    }

    /// The task need not have arrived.
    pub(crate) fn prefetch_task(&self, index: usize) {
        // A task's state may reach into the next one's cache line.
        prefetch_index(&self.tasks.all, index);
        prefetch_index(&self.tasks.all, index + 1);
    }
}
