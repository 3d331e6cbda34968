//! Best selection: try every candidate on what is known, and take the least makespan.

use super::Candidate;
use crate::engine::{Reschedule, rehearse};
use crate::state::View;
use crate::units::Time;

/// Each candidate's makespan from now; `NEVER` for one that fails.
pub(super) fn makespans(
    view: &View,
    candidates: &[Candidate],
    reschedule: Reschedule,
) -> Vec<Time> {
    candidates
        .iter()
        .map(|candidate| {
            rehearse(view, &mut *(candidate.make)(), reschedule).unwrap_or(Time::NEVER)
        })
        .collect()
}

/// A tie goes to the candidate listed first.
pub(super) fn winner(makespans: &[Time]) -> usize {
    (0..makespans.len()).min_by_key(|&candidate| makespans[candidate]).unwrap_or(0)
}

pub(super) fn choose(view: &View, candidates: &[Candidate], reschedule: Reschedule) -> usize {
    winner(&makespans(view, candidates, reschedule))
}
