//! Mickens and Noble's (2006) hybrid predictor: a tournament of five simple ones. The bracket is our reading.

use super::{LONGEST_LOOKAHEAD, Past, Simple, States};
use crate::base::guard::Failure;

const PARTS: [Simple; 5] = [
    Simple::RightNow,
    Simple::SatCount { bits: 2 },
    Simple::History { length: 6, twiddled: false },
    Simple::History { length: 6, twiddled: true },
    Simple::Linear { order: 8 },
];

/// The two sides of each match. Numbers past the parts stand for the winners of earlier matches.
const BRACKET: [(usize, usize); 4] = [(0, 1), (2, 3), (6, 4), (5, 7)];
const ENTRANTS: usize = PARTS.len() + BRACKET.len();

#[derive(Clone, Default)]
struct Tournament {
    /// For each match and lookahead, a 2-bit counter that favours the second side from 2 up.
    counters: [[u8; LONGEST_LOOKAHEAD]; BRACKET.len()],
    /// What each entrant predicted at the latest samples, newest first.
    predicted: [[u32; ENTRANTS]; LONGEST_LOOKAHEAD],
}

#[derive(Clone, Default)]
pub(crate) struct Hybrid {
    machines: Vec<Tournament>,
}

impl States for Hybrid {
    fn observe(&mut self, past: &Past) -> Result<(), Failure> {
        self.machines.resize_with(past.machines(), || Tournament {
            counters: [[1; LONGEST_LOOKAHEAD]; BRACKET.len()],
            ..Tournament::default()
        });
        for (machine, tournament) in self.machines.iter_mut().enumerate() {
            tournament.score(past.latest[machine].up);
            tournament.play(PARTS.map(|part| part.states(past, machine, LONGEST_LOOKAHEAD) as u32));
        }
        Ok(())
    }

    fn states(&self, _: &Past, machine: usize, steps: usize) -> u64 {
        u64::from(self.machines[machine].predicted[0][ENTRANTS - 1]) & super::history::mask(steps)
    }
}

impl Tournament {
    /// A counter moves only when just one of its sides was right.
    fn score(&mut self, up: bool) {
        for (lookahead, predicted) in self.predicted.iter().enumerate() {
            let was_right = |entrant: usize| (predicted[entrant] >> lookahead & 1 == 1) == up;
            for (counters, (first, second)) in self.counters.iter_mut().zip(BRACKET) {
                counters[lookahead] = match (was_right(first), was_right(second)) {
                    (true, false) => counters[lookahead].saturating_sub(1),
                    (false, true) => (counters[lookahead] + 1).min(3),
                    _ => counters[lookahead],
                };
            }
        }
    }

    fn play(&mut self, parts: [u32; PARTS.len()]) {
        self.predicted.rotate_right(1);
        let predicted = &mut self.predicted[0];
        predicted[..PARTS.len()].copy_from_slice(&parts);
        for (number, (counters, (first, second))) in self.counters.iter().zip(BRACKET).enumerate() {
            let favours_second =
                counters.iter().rev().fold(0, |bits, &counter| bits << 1 | u32::from(counter >= 2));
            predicted[PARTS.len() + number] =
                predicted[first] & !favours_second | predicted[second] & favours_second;
        }
    }
}
