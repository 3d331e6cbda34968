//! Means and deviations in one pass.

pub(super) struct Moments {
    pub(super) mean: f64,
    /// The mean of the squares.
    pub(super) square: f64,
    pub(super) max: f64,
}

impl Moments {
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Self {
        let (count, sum, squares, max) = values.fold(
            (0.0, 0.0, 0.0, 0.0),
            |(count, sum, squares, max): (f64, f64, f64, f64), x| {
                (count + 1.0, sum + x, squares + x * x, max.max(x))
            },
        );
        Self { mean: sum / count, square: squares / count, max }
    }

    pub(super) fn deviation(&self) -> f64 {
        deviation(self.mean, self.square)
    }
}

pub(super) fn deviation(mean: f64, mean_square: f64) -> f64 {
    (mean_square - mean * mean).max(0.0).sqrt()
}
