//! The unit and precision that suit some values of a measure.

use crate::base::stats::Estimate;
use crate::base::units::Time;

#[derive(Clone)]
pub(crate) struct Scale {
    /// The measure's title, with the unit.
    pub(crate) title: String,
    pub(crate) symbol: &'static str,
    pub(crate) divisor: f64,
    pub(super) decimals: usize,
}

impl Scale {
    pub(crate) fn new(title: &str, is_time: bool, largest: f64) -> Self {
        let (unit, symbol) = Time::from_secs(1).scaled(largest).suitable_unit();
        let (title, divisor) = if is_time {
            (format!("{title} ({symbol})"), unit.as_secs())
        } else {
            (title.to_owned(), 1.0)
        };
        let decimals =
            [1000.0, 100.0, 1.0].iter().take_while(|&&limit| largest / divisor < limit).count();
        Self { title, symbol, divisor, decimals }
    }

    pub(crate) fn text(&self, value: f64) -> String {
        format!("{:.*}", self.decimals, value / self.divisor)
    }

    pub(crate) fn estimate(&self, estimate: Option<Estimate>) -> String {
        match estimate {
            Some(Estimate { value, interval: Some((_, high)) }) => {
                format!("{} ± {}", self.text(value), self.text(high - value))
            }
            Some(Estimate { value, .. }) => self.text(value),
            None => "-".to_owned(),
        }
    }
}
