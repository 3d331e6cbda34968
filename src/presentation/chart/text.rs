//! Measuring and wrapping text in the embedded font.

use std::sync::Once;

use plotters::style::{FontDesc, FontFamily, FontStyle, register_font};

/// The font's real name: plotters and usvg must both know it by that, or text silently vanishes.
pub(super) const FONT: &str = "DejaVu Sans";
/// The height of DejaVu Sans in ems, which is what plotters scales when it measures.
const LINE_IN_EMS: f64 = 1.164;
/// The size at which text is measured, large enough that whole pixels are precise.
const MEASURING_SIZE: f64 = 1000.0;

pub(super) fn font(size: f64) -> FontDesc<'static> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        assert!(
            register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).is_ok(),
            "the embedded font is valid"
        )
    });
    FontDesc::new(FontFamily::Name(FONT), size, FontStyle::Normal)
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    font(MEASURING_SIZE * LINE_IN_EMS)
        .box_size(text)
        .map_or(0.0, |(width, _)| f64::from(width) * size / MEASURING_SIZE)
}

pub(super) fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

/// Breaks text into lines no wider than `room`, after a space or a mark where it can.
pub(super) fn wrap(text: &str, room: f64, size: f64) -> Vec<String> {
    const MOST_LINES: usize = 6;
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while width(rest, size) > room {
        let ends = rest.char_indices().map(|(at, c)| at + c.len_utf8());
        let fitting = ends
            .take_while(|&end| width(rest[..end].trim_end(), size) <= room)
            .last()
            .unwrap_or(rest.ceil_char_boundary(1));
        if lines.len() + 1 == MOST_LINES {
            lines
                .push(format!("{}…", &rest[..rest.floor_char_boundary(fitting.saturating_sub(2))]));
            return lines;
        }
        let after = |marks: &[char]| {
            rest[..fitting].rfind(marks).map(|at| at + 1).filter(|&end| end > fitting / 3)
        };
        let end = after(&[' ']).or_else(|| after(&['-', '_', ',', '/', '('])).unwrap_or(fitting);
        lines.push(rest[..end].trim_end().to_owned());
        rest = rest[end..].trim_start();
    }
    lines.push(rest.to_owned());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_follow_the_fonts_metrics() {
        // Every digit of DejaVu Sans advances 1303 of 2048 units.
        assert!((width("2048", 10.0) - 40.0 * 1303.0 / 2048.0).abs() < 0.05);
    }

    #[test]
    fn wrapping_keeps_every_word_within_the_room() {
        let lines = wrap("Frîncu α with a long label", 50.0, 8.0);
        assert!(lines.len() > 1 && widest(&lines, 8.0) <= 50.0);
        assert_eq!(lines.join(" "), "Frîncu α with a long label");
    }
}
