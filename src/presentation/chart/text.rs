//! Measuring and wrapping text.

use super::font::Font;

/// A font at a size.
#[derive(Clone)]
pub(crate) struct Lettering {
    pub(crate) font: Font,
    pub(crate) size: f64,
}

impl Default for Lettering {
    fn default() -> Self {
        Self { font: Font::default(), size: 8.0 }
    }
}

impl Lettering {
    pub(super) fn line_height(&self) -> f64 {
        1.2 * self.size
    }

    pub(super) fn width(&self, text: &str) -> f64 {
        self.font.width(text) * self.size
    }

    pub(super) fn widest<S: AsRef<str>>(&self, texts: impl IntoIterator<Item = S>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// Breaks text into lines no wider than `room`, after a space or a mark where it can.
    pub(super) fn wrap(&self, text: &str, room: f64) -> Vec<String> {
        const MOST_LINES: usize = 6;
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while self.width(rest) > room {
            let ends = rest.char_indices().map(|(at, c)| at + c.len_utf8());
            let fitting = ends
                .take_while(|&end| self.width(rest[..end].trim_end()) <= room)
                .last()
                .unwrap_or(rest.ceil_char_boundary(1));
            if lines.len() + 1 == MOST_LINES {
                lines.push(format!(
                    "{}…",
                    &rest[..rest.floor_char_boundary(fitting.saturating_sub(2))]
                ));
                return lines;
            }
            let after = |marks: &[char]| {
                rest[..fitting].rfind(marks).map(|at| at + 1).filter(|&end| end > fitting / 3)
            };
            let end =
                after(&[' ']).or_else(|| after(&['-', '_', ',', '/', '('])).unwrap_or(fitting);
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        lines.push(rest.to_owned());
        lines
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wrapping_keeps_every_word_within_the_room() {
        let text = super::Lettering::default();
        let lines = text.wrap("Frîncu α with a long label", 50.0);
        assert!(lines.len() > 1 && text.widest(&lines) <= 50.0);
        assert_eq!(lines.join(" "), "Frîncu α with a long label");
    }
}
