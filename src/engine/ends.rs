//! When machines' attempts end: earliest first, then by machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::units::{MachineId, Time};

/// Each pair is one number, which compares without a branch. Times are never negative.
#[derive(Default)]
pub(super) struct Ends(BinaryHeap<Reverse<u128>>);

fn unpacked(Reverse(key): Reverse<u128>) -> (Time, MachineId) {
    (Time::from_micros((key >> 64) as i64), MachineId::new(key as u32 as usize))
}

impl Ends {
    pub(super) fn push(&mut self, end: Time, machine: MachineId) {
        self.0.push(Reverse((end.as_micros() as u128) << 64 | machine.index() as u128));
    }

    pub(super) fn first(&self) -> Option<(Time, MachineId)> {
        self.0.peek().copied().map(unpacked)
    }

    pub(super) fn pop(&mut self) -> Option<(Time, MachineId)> {
        self.0.pop().map(unpacked)
    }
}
