//! Jaccard's prediction with tied matches voting, from running counts of each pattern in the history.

use std::sync::LazyLock;

use super::history::mask;
use super::{Record, majority};

/// Longer windows have too many patterns to count.
pub(super) const LONGEST_WINDOW: usize = 12;

/// For each window, the ways to flip so many of its samples.
static FLIPS: LazyLock<Vec<Vec<Vec<usize>>>> = LazyLock::new(|| {
    let of_window = |window: usize| {
        (0..=window)
            .map(|count| {
                (0..1usize << window).filter(|flip| flip.count_ones() as usize == count).collect()
            })
            .collect()
    };
    (0..=LONGEST_WINDOW).map(of_window).collect()
});

/// At each sample from the first with a full `history` on, the prediction of the next.
pub(super) fn predict(record: &Record, window: usize, history: usize) -> Record {
    // A row is a window with the sample after it as its highest bit.
    let (mut rows, mut predicted) = (vec![0u32; 2 << window], Record::all_down(record.len));
    let row = |samples: u64| (samples & mask(window + 1)) as usize;
    // How many rows in a row are the same, which is more than one only where the state does not change.
    let alike = |samples: u64| {
        ((samples ^ (samples & 1).wrapping_neg()).trailing_zeros() as usize)
            .saturating_sub(window)
            .max(1)
    };

    let mut now = window;
    while now < history - 1 {
        let entering = record.word(now - window);
        let count = alike(entering).min(history - 1 - now);
        rows[row(entering)] += count as u32;
        now += count;
    }
    while now < record.len {
        let (entering, leaving) = (record.word(now - window), record.word(now + 1 - history));
        rows[row(entering)] += 1;
        let (present, is_up) = (row(entering) >> 1, row(entering) >> window == 1);
        let votes = |flips: &Vec<usize>| {
            flips.iter().fold((0, 0), |(up, down), flip| {
                (up + rows[(present ^ flip) | 1 << window], down + rows[present ^ flip])
            })
        };
        let (up, down) = match (rows[present | 1 << window], rows[present]) {
            (0, 0) => FLIPS[window][1..]
                .iter()
                .map(votes)
                .find(|&votes| votes != (0, 0))
                .unwrap_or_default(),
            exact => exact,
        };
        let says_up = majority(up, down, is_up);
        // While nothing changes at either end of the history, the present state only gains votes.
        let count = if says_up == is_up {
            alike(entering).min(alike(leaving)).min(record.len - now)
        } else {
            1
        };
        rows[row(entering)] += count as u32 - 1;
        rows[row(leaving)] -= count as u32;
        if says_up {
            predicted.set_up(now..now + count);
        }
        now += count;
    }
    predicted
}
