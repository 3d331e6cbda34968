//! A numeric axis with round ticks that do not collide.

use super::text::Lettering;

#[derive(Clone, Debug, Default)]
pub(crate) struct AxisSpec {
    pub(crate) title: String,
    pub(crate) log: bool,
    /// Values that the axis must reach besides the data, such as 0.
    pub(crate) includes: Vec<f64>,
    /// Whether it ends at the data rather than at a round value.
    pub(crate) tight: bool,
    /// Where it begins and ends, whatever the data.
    pub(crate) limits: [Option<f64>; 2],
    /// Positions and labels, in place of round numbers if they fit.
    pub(crate) ticks: Vec<(f64, String)>,
}

impl AxisSpec {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub(crate) fn including(mut self, value: f64) -> Self {
        self.includes.push(value);
        self
    }

    /// Whether a value lies within its limits.
    pub(super) fn admits(&self, value: f64) -> bool {
        self.limits[0].is_none_or(|least| value >= least)
            && self.limits[1].is_none_or(|most| value <= most)
    }

    pub(crate) fn tight(self) -> Self {
        Self { tight: true, ..self }
    }
}

pub(super) struct Axis {
    pub(super) title: String,
    log: bool,
    low: f64,
    high: f64,
    pub(super) ticks: Vec<(f64, String)>,
}

/// How much room a tick's label takes along its axis.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Across,
    Up,
}

impl Axis {
    pub(super) fn fit(
        spec: &AxisSpec,
        values: impl Iterator<Item = f64>,
        length: f64,
        direction: Direction,
        text: &Lettering,
    ) -> Self {
        let usable = values
            .chain(spec.includes.iter().copied())
            .filter(|value| value.is_finite() && (!spec.log || *value > 0.0));
        let (low, high) = usable.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let (low, high) = match (low, high) {
            _ if low > high => {
                if spec.log {
                    (1.0, 10.0)
                } else {
                    (0.0, 1.0)
                }
            }
            (0.0, 0.0) => (0.0, 1.0),
            _ if high - low < 1e-9 * high.abs() => (low - 0.1 * low.abs(), high + 0.1 * high.abs()),
            range => range,
        };
        let [least, most] = spec.limits;
        // With all data beyond its one limit, the axis still needs some length.
        let (low, high) = match (least.unwrap_or(low), most.unwrap_or(high)) {
            (low, high) if low < high => (low, high),
            (low, _) if least.is_some() => (low, low + low.abs().max(1.0)),
            (_, high) => (high - if high == 0.0 { 1.0 } else { high.abs() / 2.0 }, high),
        };
        let fits = |axis: &Self| {
            let room = |label: &str| match direction {
                Direction::Across => text.width(label) + 0.9 * text.size,
                Direction::Up => 1.9 * text.size,
            };
            axis.ticks.windows(2).all(|pair| {
                (axis.share(pair[1].0) - axis.share(pair[0].0)) * length
                    >= (room(&pair[0].1) + room(&pair[1].1)) / 2.0
            })
        };
        let with = |(ticks, ends): (Vec<(f64, String)>, (f64, f64))| {
            let (low, high) = if spec.tight {
                (low, high)
            } else {
                (least.unwrap_or(ends.0), most.unwrap_or(ends.1))
            };
            let inside = |tick: &(f64, String)| {
                (low - 1e-9 * low.abs()..=high + 1e-9 * high.abs()).contains(&tick.0)
            };
            Self {
                title: spec.title.clone(),
                log: spec.log,
                low,
                high,
                ticks: ticks.into_iter().filter(inside).collect(),
            }
        };
        let candidate = |coarseness: usize| match () {
            () if coarseness == 0 && !spec.ticks.is_empty() => {
                (spec.ticks.clone(), padded(low, high, spec.log))
            }
            () if spec.log && high / low > 4.0 => log_ticks(low, high, coarseness),
            () => round_ticks(low, high, coarseness, spec.log),
        };
        (0..40)
            .map(|coarseness| with(candidate(coarseness)))
            .find(fits)
            .unwrap_or_else(|| with((Vec::new(), (low, high))))
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        self.reach(value).clamp(0.0, 1.0)
    }

    /// The same, going on beyond its ends.
    pub(super) fn reach(&self, value: f64) -> f64 {
        let scale = |value: f64| match self.log {
            true => libm::log(if value > 0.0 { value } else { self.low }),
            false => value,
        };
        (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
    }

    pub(super) fn widest_label(&self, text: &Lettering) -> f64 {
        text.widest(self.ticks.iter().map(|tick| &tick.1))
    }
}

fn padded(low: f64, high: f64, log: bool) -> (f64, f64) {
    let factor = libm::pow(high / low, 0.05);
    if log {
        (low / factor, high * factor)
    } else {
        (low - 0.05 * (high - low), high + 0.05 * (high - low))
    }
}

fn one_two_five(index: i32) -> f64 {
    [1.0, 2.0, 5.0][index.rem_euclid(3) as usize] * libm::pow(10.0, f64::from(index.div_euclid(3)))
}

fn round_ticks(
    low: f64,
    high: f64,
    coarseness: usize,
    positive: bool,
) -> (Vec<(f64, String)>, (f64, f64)) {
    const MOST_STEPS: f64 = 7.0;
    let below = 3 * libm::log10((high - low) / MOST_STEPS).floor() as i32;
    let finest =
        (below..).find(|&index| one_two_five(index) * MOST_STEPS >= high - low).unwrap_or(below);
    let step = one_two_five(finest + coarseness as i32);
    let (first, last) = (
        (low / step + 1e-9).floor().max(if positive { 1.0 } else { f64::MIN }),
        (high / step - 1e-9).ceil(),
    );
    let ticks = (first as i64..=last as i64)
        .map(|count| (count as f64 * step, label(count as f64 * step, step)))
        .collect();
    (ticks, ((first * step).min(low), (last * step).max(high)))
}

fn log_ticks(low: f64, high: f64, coarseness: usize) -> (Vec<(f64, String)>, (f64, f64)) {
    let stride = (3 * coarseness as i32).max(1);
    let near = |value: f64| (3.0 * libm::log10(value)) as i32 / stride;
    let first = (near(low) - 3..)
        .take_while(|&index| one_two_five(index * stride) <= low)
        .last()
        .unwrap_or(near(low));
    let last = (first + 1..).find(|&index| one_two_five(index * stride) >= high).unwrap_or(first);
    let values: Vec<f64> = (first..=last).map(|index| one_two_five(index * stride)).collect();
    (
        values.iter().map(|&value| (value, label(value, value))).collect(),
        (values[0], values[values.len() - 1]),
    )
}

/// A value with as many decimals as `step` needs.
fn label(value: f64, step: f64) -> String {
    let decimals = (-libm::log10(step) - 1e-9).ceil().max(0.0) as usize;
    let text = match value.abs() {
        0.0 => "0".to_owned(),
        size if size >= 1e7 && step >= 1e5 || size < 1e-4 => format!("{:e}", value as f32),
        _ => format!("{value:.decimals$}"),
    };
    text.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(spec: &AxisSpec, values: &[f64], length: f64) -> Vec<String> {
        Axis::fit(spec, values.iter().copied(), length, Direction::Across, &Lettering::default())
            .ticks
            .into_iter()
            .map(|tick| tick.1)
            .collect()
    }

    #[test]
    fn ticks_are_round_and_thin_out_on_a_short_axis() {
        let from_zero = AxisSpec::new("").including(0.0);
        assert_eq!(labels(&from_zero, &[43.0], 200.0), ["0", "10", "20", "30", "40", "50"]);
        assert_eq!(labels(&from_zero, &[43.0], 60.0), ["0", "20", "40", "60"]);
        assert_eq!(
            labels(&AxisSpec { log: true, ..from_zero }, &[0.3, 8.0], 200.0),
            ["0.2", "0.5", "1", "2", "5", "10"]
        );
    }
}
