//! Numbers as people and spreadsheets write them.

use serde::{Deserialize, Serialize};

pub(super) fn finite(field: &str) -> Result<f64, &'static str> {
    match field.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(number) if number.is_infinite() => Err("is not finite"),
        _ => Err("is not a number"),
    }
}

/// The character between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl DecimalMark {
    /// The mark that a field proves, if it can be read only one way.
    pub(super) fn shown_by(field: &str) -> Option<Self> {
        if !field.contains(['.', ',']) {
            return None;
        }
        match (Self::Point.read(field), Self::Comma.read(field)) {
            (Ok(_), Err(_)) => Some(Self::Point),
            (Err(_), Ok(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Reads a number whose digits may be grouped in threes by the other mark or by spaces.
    pub(super) fn read(self, field: &str) -> Result<f64, &'static str> {
        let (mark, other) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        if self == Self::Point
            && let Ok(number) = finite(field)
        {
            return Ok(number);
        }
        let (whole, fraction) = field.split_once(mark).unwrap_or((field, ""));
        let groups: Vec<&str> =
            whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let leading = groups[0].trim_start_matches(['+', '-']);
        let grouped_in_threes = (1..=3).contains(&leading.len())
            && !leading.starts_with('0')
            && groups[1..]
                .iter()
                .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        if groups.len() > 1 && !grouped_in_threes {
            return Err("is not a number");
        }
        let point = if fraction.is_empty() { "" } else { "." };
        finite(&format!("{}{point}{fraction}", groups.concat()))
    }
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{self, Comma, Point};

    #[test]
    fn both_marks_read_grouped_digits() {
        assert_eq!(Point.read("1,234,567.5"), Ok(1_234_567.5));
        assert_eq!(Comma.read("1.234,5"), Ok(1234.5));
        assert_eq!(Comma.read("1 234,5"), Ok(1234.5));
        assert_eq!(Comma.read("1,5E+03"), Ok(1500.0));
        assert!(Point.read("12,34").is_err());
    }

    #[test]
    fn three_decimals_prove_no_mark() {
        let shown =
            ["1,5", "0,125", "1.5", "1,234,567", "1,234", "1.234", "7"].map(DecimalMark::shown_by);
        assert_eq!(shown, [Some(Comma), Some(Comma), Some(Point), Some(Point), None, None, None]);
    }
}
