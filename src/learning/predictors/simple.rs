//! The five parts of Mickens and Noble's (2006) hybrid predictor. Their sizes are our reading.

use super::burg::extrapolate;
use super::history::{Bits, mask};
use super::{Past, States, majority, packed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Simple {
    /// The present state.
    RightNow,
    /// A saturating counter of so many bits.
    SatCount { bits: usize },
    /// What followed the pattern of the last `length` samples; if `twiddled`, also the patterns one bit away.
    History { length: usize, twiddled: bool },
    /// Burg's linear prediction, from so many samples of -1 and +1.
    Linear { order: usize },
}

impl States for Simple {
    fn voters(&self) -> Option<Vec<usize>> {
        (*self == Self::RightNow).then(|| vec![0])
    }

    fn states(&self, past: &Past, machine: usize, steps: usize) -> u64 {
        let (up, len) = (past.history.up(machine), past.history.len());
        let always = |state: bool| packed(steps, |_| state);
        match *self {
            Self::RightNow => always(up.get(0)),
            _ if past.history.is_constant(machine) => always(up.get(0)),
            Self::SatCount { bits } => always(saturating_count(up, len, bits)),
            Self::History { length, twiddled } => {
                Patterns::of(up, len, length).walk(twiddled, steps)
            }
            Self::Linear { order } => extrapolate(up, len, order, steps),
        }
    }
}

/// The counter starts just on the side of the oldest sample.
fn saturating_count(up: Bits, len: usize, bits: usize) -> bool {
    let half = 1u32 << (bits - 1);
    let step = |count: u32, ago: usize| {
        if up.get(ago) { (count + 1).min(2 * half - 1) } else { count.saturating_sub(1) }
    };
    // So many equal samples in a row take it to one end, whatever came before them.
    let run = 2 * half as usize - 1;
    let oldest = (0..len.saturating_sub(run))
        .find(|&ago| up.steady(ago) >= run)
        .map_or(len - 1, |ago| ago + run);
    (0..oldest).rev().fold(half - u32::from(!up.get(len - 1)), step) >= half
}

/// How often each pattern of so many samples was followed by each state.
pub(super) struct Patterns {
    length: usize,
    present: usize,
    /// By the pattern, with its successor as the lowest bit.
    counts: Vec<u32>,
}

impl Patterns {
    pub(super) fn of(up: Bits, len: usize, length: usize) -> Self {
        let (mut counts, mut ago, rows) = (vec![0u32; 2 << length], 0, len.saturating_sub(length));
        while ago < rows {
            // Those within a run of equal samples are alike.
            let alike = up.steady(ago).saturating_sub(length).clamp(1, rows - ago);
            counts[(up.word(ago) & mask(length + 1)) as usize] += alike as u32;
            ago += alike;
        }
        Self { length, present: (up.word(0) & mask(length)) as usize, counts }
    }

    /// Takes the likelier successor once for each step of lookahead. With no evidence, the state stays.
    pub(super) fn walk(&self, twiddled: bool, steps: usize) -> u64 {
        let (mut pattern, mut is_stuck) = (self.present, false);
        packed(steps, |_| {
            if !is_stuck {
                let near = (0..if twiddled { self.length } else { 0 })
                    .map(|bit| pattern ^ 1 << bit)
                    .chain([pattern]);
                let followed_by = |state: usize| {
                    near.clone().map(|pattern| self.counts[pattern << 1 | state]).sum::<u32>()
                };
                let next = majority(followed_by(1), followed_by(0), pattern & 1 == 1);
                let next = (pattern << 1 | usize::from(next)) & mask(self.length) as usize;
                is_stuck = std::mem::replace(&mut pattern, next) == next;
            }
            pattern & 1 == 1
        })
    }
}
