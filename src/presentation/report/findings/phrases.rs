//! Ratios in words.

use std::cmp::Ordering;

use crate::base::stats::Estimate;

/// The decimals of a percentage: one, or more if that would make it read as no change at all.
fn decimals(percent: f64) -> usize {
    let is_seen = |&decimals: &usize| percent.abs() * libm::pow(10.0, decimals as f64) >= 0.5;
    (1..=4).find(is_seen).unwrap_or(1)
}

/// A ratio as a change, such as `-8.7%`.
pub(super) fn change(ratio: f64) -> String {
    let percent = 100.0 * (ratio - 1.0);
    format!("{percent:+.*}%", decimals(percent))
}

pub(super) fn change_with_interval(ratio: Estimate) -> String {
    let interval = ratio
        .interval
        .map(|(low, high)| format!(" (95% interval {} to {})", change(low), change(high)));
    change(ratio.value) + &interval.unwrap_or_default()
}

/// The same without naming the interval, which a heading does.
pub(super) fn short_change(ratio: Estimate) -> String {
    change_with_interval(ratio).replace("95% interval ", "")
}

/// What something does to a measure, as in "cuts makespan by 15% (11% to 19%)".
pub(super) fn effect(ratio: Estimate, noun: &str) -> String {
    let size = |ratio: f64| {
        let percent = 100.0 * (ratio - 1.0).abs();
        let decimals =
            if (10.0..99.5).contains(&percent) || percent >= 100.0 { 0 } else { decimals(percent) };
        format!("{percent:.decimals$}%")
    };
    let (verb, near, far) = match (ratio.side_of(1.0), ratio.interval) {
        (Some(Ordering::Less), _) => ("cuts", ratio.high(), ratio.low()),
        (Some(_), _) => ("raises", ratio.low(), ratio.high()),
        (None, None) => return format!("does not change {noun}"),
        (None, Some((low, high))) => {
            return format!("does not clearly change {noun} ({} to {})", change(low), change(high));
        }
    };
    let interval = ratio.interval.map(|_| format!(" ({} to {})", size(near), size(far)));
    format!("{verb} {noun} by {}{}", size(ratio.value), interval.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_effect_is_claimed_only_if_its_interval_shows_it() {
        let told = |value, low, high| effect(Estimate { value, interval: Some((low, high)) }, "it");
        assert_eq!(told(0.85, 0.81, 0.912), "cuts it by 15% (8.8% to 19%)");
        assert_eq!(told(1.02, 1.0003, 1.04), "raises it by 2.0% (0.03% to 4.0%)");
        assert_eq!(told(0.9, 0.8, 1.01), "does not clearly change it (-20.0% to +1.0%)");
    }
}
