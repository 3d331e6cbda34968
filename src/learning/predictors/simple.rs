//! The five parts of Mickens and Noble's (2006) hybrid predictor. Their sizes are our reading.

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
            Self::History { length, twiddled } => walk_patterns(up, len, length, twiddled, steps),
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
    (0..len - 1).rev().fold(half - u32::from(!up.get(len - 1)), step) >= half
}

/// Takes the likelier successor once for each step of lookahead. With no evidence, the state stays.
fn walk_patterns(up: Bits, len: usize, length: usize, twiddled: bool, steps: usize) -> u64 {
    // By the pattern, with its successor as the lowest bit.
    let mut counts = vec![0u32; 2 << length];
    (0..len.saturating_sub(length))
        .for_each(|ago| counts[(up.word(ago) & mask(length + 1)) as usize] += 1);
    let mut pattern = (up.word(0) & mask(length)) as usize;
    packed(steps, |_| {
        let near =
            (0..if twiddled { length } else { 0 }).map(|bit| pattern ^ 1 << bit).chain([pattern]);
        let followed_by =
            |state: usize| near.clone().map(|pattern| counts[pattern << 1 | state]).sum::<u32>();
        let next = majority(followed_by(1), followed_by(0), pattern & 1 == 1);
        pattern = (pattern << 1 | usize::from(next)) & mask(length) as usize;
        next
    })
}

fn extrapolate(up: Bits, len: usize, order: usize, steps: usize) -> u64 {
    let mut signal: Vec<f64> =
        (0..len).rev().map(|ago| if up.get(ago) { 1.0 } else { -1.0 }).collect();
    let weights = burg(&signal, order);
    packed(steps, |_| {
        let next: f64 =
            weights.iter().zip(signal.iter().rev()).map(|(weight, sample)| weight * sample).sum();
        signal.push(next);
        majority(next, 0.0, up.get(0))
    })
}

/// The weights of the latest samples, newest first, in a prediction of the next.
fn burg(signal: &[f64], order: usize) -> Vec<f64> {
    let (mut forward, mut backward, mut weights) = (signal.to_vec(), signal.to_vec(), Vec::new());
    for lag in 1..=order.min(signal.len() - 1) {
        let (cross, energy) = forward[lag..]
            .iter()
            .zip(&backward)
            .fold((0.0, 0.0), |(cross, energy), (f, b)| (cross + f * b, energy + (f * f + b * b)));
        if energy < 1e-9 {
            break;
        }
        let reflection = 2.0 * cross / energy;
        forward[lag..]
            .iter_mut()
            .zip(&mut backward)
            .for_each(|(f, b)| (*f, *b) = (*f - reflection * *b, *b - reflection * *f));
        weights = weights
            .iter()
            .zip(weights.iter().rev())
            .map(|(own, mirrored): (&f64, &f64)| own - reflection * mirrored)
            .chain([reflection])
            .collect();
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn burg_recovers_the_recurrence_of_a_sine() {
        // sin((n + 1) w) = 2 cos(w) sin(n w) - sin((n - 1) w)
        let signal: Vec<f64> = (0..5000).map(|n| (0.5 * f64::from(n)).sin()).collect();
        let weights = burg(&signal, 2);
        assert!(
            (weights[0] - 2.0 * 0.5f64.cos()).abs() < 1e-3 && (weights[1] + 1.0).abs() < 1e-3,
            "{weights:?}"
        );
    }
}
