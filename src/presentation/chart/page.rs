//! What surrounds a plot: the title, the legend, the axes and the notes.

use super::axis::{Axis, AxisSpec, Direction};
use super::canvas::{Align, Area, Canvas, Point};
use super::export::Picture;
use super::look::{GRID, INK, Look};
use super::text;

pub(super) const MARGIN: f64 = 2.0;
const TICK: f64 = 2.5;
const SWATCH_WIDTH: f64 = 16.0;

#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub(crate) width: f64,
    /// By default, what the content needs. A page never gets too low for its content.
    pub(crate) height: Option<f64>,
    pub(crate) font_size: f64,
    pub(crate) title: Option<String>,
    pub(crate) legend: Vec<Key>,
    pub(crate) note: String,
}

impl Default for Page {
    fn default() -> Self {
        Self {
            width: 252.0,
            height: None,
            font_size: 8.0,
            title: None,
            legend: Vec::new(),
            note: String::new(),
        }
    }
}

/// An entry of a legend.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    pub(crate) label: String,
    pub(crate) look: Look,
    pub(crate) swatch: Swatch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Swatch {
    Fill,
    Marker,
    MarkedLine,
}

/// A page that is being drawn, from the top down.
pub(super) struct Sheet<'a> {
    pub(super) page: &'a Page,
    pub(super) canvas: Canvas,
    /// Where the free space begins.
    pub(super) top: f64,
    note: Vec<String>,
}

/// A plot's area with its axes.
pub(super) struct Frame {
    pub(super) area: Area,
    pub(super) x: Axis,
    pub(super) y: Axis,
}

impl Frame {
    pub(super) fn at(&self, x: f64, y: f64) -> Point {
        (
            self.area.left + self.x.share(x) * self.area.width(),
            self.area.bottom - self.y.share(y) * self.area.height(),
        )
    }
}

impl<'a> Sheet<'a> {
    pub(super) fn new(page: &'a Page) -> Self {
        let mut sheet =
            Self { page, canvas: Canvas::new(page.font_size), top: MARGIN, note: Vec::new() };
        sheet.note = sheet.wrap(&page.note, page.width - 2.0 * MARGIN);
        let title =
            sheet.wrap(page.title.as_deref().unwrap_or_default(), page.width - 2.0 * MARGIN);
        sheet.top += sheet.paragraph(&title, page.width / 2.0, sheet.top, Align::Centre);
        sheet.legend();
        sheet.top += 0.5 * page.font_size + if sheet.top > MARGIN { 2.0 } else { 0.0 };
        sheet
    }

    pub(super) fn line_height(&self) -> f64 {
        1.2 * self.page.font_size
    }

    pub(super) fn wrap(&self, text: &str, room: f64) -> Vec<String> {
        if text.is_empty() { Vec::new() } else { text::wrap(text, room, self.page.font_size) }
    }

    /// Draws lines downwards from `top`, and returns their height.
    pub(super) fn paragraph(&mut self, lines: &[String], x: f64, top: f64, align: Align) -> f64 {
        for (number, line) in lines.iter().enumerate() {
            self.canvas.text(
                (x, top + (number as f64 + 0.5) * self.line_height()),
                line,
                align,
                INK,
            );
        }
        lines.len() as f64 * self.line_height()
    }

    /// Draws lines whose middle is at `y`.
    pub(super) fn label(&mut self, lines: &[String], (x, y): Point, align: Align) {
        self.paragraph(lines, x, y - lines.len() as f64 * self.line_height() / 2.0, align);
    }

    fn legend(&mut self) {
        let (keys, size, room) =
            (&self.page.legend, self.page.font_size, self.page.width - 2.0 * MARGIN);
        let (indent, gap) = (SWATCH_WIDTH + 3.0, size);
        // One long label must not force a long legend into a single column.
        let widest = if keys.len() > 5 { (room - gap) / 2.0 } else { room };
        let labels: Vec<Vec<String>> =
            keys.iter().map(|key| self.wrap(&key.label, widest - indent)).collect();
        let widths_in = |columns: usize| -> Vec<f64> {
            (0..columns)
                .map(|column| {
                    indent
                        + gap
                        + text::widest(labels.iter().skip(column).step_by(columns).flatten(), size)
                })
                .collect()
        };
        let most = (1..=keys.len())
            .rev()
            .find(|&columns| widths_in(columns).iter().sum::<f64>() - gap <= room)
            .unwrap_or(1);
        // As few columns as give the same number of rows, so that the last row is not nearly empty.
        let columns = (1..=most)
            .find(|&columns| {
                keys.len().div_ceil(columns) == keys.len().div_ceil(most)
                    && widths_in(columns).iter().sum::<f64>() - gap <= room
            })
            .unwrap_or(most);
        let widths = widths_in(columns);
        for (keys, labels) in keys.chunks(columns).zip(labels.chunks(columns)) {
            let (mut x, mut height) =
                ((self.page.width - widths.iter().sum::<f64>() + gap) / 2.0, 0.0f64);
            for ((key, label), width) in keys.iter().zip(labels).zip(&widths) {
                self.swatch(key, (x, self.top + self.line_height() / 2.0));
                height = height.max(self.paragraph(label, x + indent, self.top, Align::Left));
                x += width;
            }
            self.top += height + 0.5;
        }
    }

    fn swatch(&mut self, key: &Key, (x, y): Point) {
        if key.swatch == Swatch::Fill {
            key.look.bar(
                &mut self.canvas,
                Area::between((x + 2.0, y - 3.2), (x + SWATCH_WIDTH, y + 3.2)),
            );
        }
        if key.swatch == Swatch::MarkedLine {
            key.look.line(&mut self.canvas, &[(x, y), (x + SWATCH_WIDTH, y)]);
        }
        if matches!(key.swatch, Swatch::Marker | Swatch::MarkedLine) {
            key.look.marker(
                &mut self.canvas,
                (x + SWATCH_WIDTH * if key.swatch == Swatch::Marker { 0.8 } else { 0.5 }, y),
            );
        }
    }

    /// The height of a plot with `below` under it: what the page's height leaves, else `usual`.
    pub(super) fn plot_height(&self, below: f64, usual: f64, least: f64) -> f64 {
        let note = if self.note.is_empty() {
            0.0
        } else {
            2.0 + self.note.len() as f64 * self.line_height()
        };
        self.page
            .height
            .map_or(usual, |height| height - self.top - below - note - MARGIN)
            .max(least)
    }

    /// Fits a horizontal axis that starts at `left`, and returns it with its right end.
    pub(super) fn fit_across(
        &self,
        spec: &AxisSpec,
        values: impl Iterator<Item = f64> + Clone,
        left: f64,
        reserved: f64,
    ) -> (Axis, f64) {
        let fit = |right: f64| {
            Axis::fit(spec, values.clone(), right - left, Direction::Across, self.page.font_size)
        };
        let edge = self.page.width - MARGIN;
        let right =
            edge - reserved.max(fit(edge - reserved).widest_label(self.page.font_size) / 2.0 + 1.0);
        (fit(right), right)
    }

    /// The height that a horizontal axis takes.
    pub(super) fn across_height(&self, title: &str) -> f64 {
        TICK + 2.0
            + (1 + self.wrap(title, self.page.width - 2.0 * MARGIN).len()) as f64
                * self.line_height()
    }

    /// Draws the grid, and the axis under `area`.
    pub(super) fn draw_across(&mut self, axis: &Axis, area: Area, has_grid: bool) {
        for (value, label) in &axis.ticks {
            let x = area.left + axis.share(*value) * area.width();
            if has_grid {
                self.canvas.line(&[(x, area.top), (x, area.bottom)], GRID, 0.4);
            }
            self.canvas.line(&[(x, area.bottom), (x, area.bottom + TICK)], INK, 0.5);
            let half = text::width(label, self.page.font_size) / 2.0;
            self.paragraph(
                std::slice::from_ref(label),
                x.max(half + 0.5).min(self.page.width - half - 0.5),
                area.bottom + TICK + 1.0,
                Align::Centre,
            );
        }
        self.canvas.line(
            &[(area.left, area.top), (area.left, area.bottom), (area.right, area.bottom)],
            INK,
            0.5,
        );
        self.top = area.bottom + TICK + 2.0 + self.line_height();
        self.centred_under(&axis.title, area);
    }

    /// A title under the middle of `area`, moved as far as it must be to stay on the page.
    pub(super) fn centred_under(&mut self, title: &str, area: Area) {
        let lines = self.wrap(title, self.page.width - 2.0 * MARGIN);
        let half = text::widest(&lines, self.page.font_size) / 2.0;
        let x = ((area.left + area.right) / 2.0)
            .min(self.page.width - MARGIN - half)
            .max(MARGIN + half);
        self.top += self.paragraph(&lines, x, self.top, Align::Centre);
    }

    /// Draws a title up the left edge beside a plot, and returns where the space after it begins.
    pub(super) fn title_up(&mut self, title: &str, height: f64) -> f64 {
        let lines = self.wrap(title, height + self.page.font_size);
        for (number, line) in lines.iter().enumerate() {
            self.canvas.text(
                (MARGIN + (number as f64 + 0.4) * self.line_height(), self.top + height / 2.0),
                line,
                Align::Upright,
                INK,
            );
        }
        MARGIN + lines.len() as f64 * self.line_height() + if lines.is_empty() { 0.0 } else { 2.0 }
    }

    /// Draws two numeric axes that hold all of `points`.
    pub(super) fn frame(
        &mut self,
        x: &AxisSpec,
        y: &AxisSpec,
        points: impl Iterator<Item = Point> + Clone,
    ) -> Frame {
        let size = self.page.font_size;
        let height = self.plot_height(
            self.across_height(&x.title),
            (0.52 * self.page.width).clamp(90.0, 170.0),
            50.0,
        );
        let y = Axis::fit(y, points.clone().map(|point| point.1), height, Direction::Up, size);
        let left = self.title_up(&y.title, height) + y.widest_label(size) + TICK + 1.5;
        let (x, right) = self.fit_across(x, points.map(|point| point.0), left, 3.0);
        let area = Area { left, top: self.top, right, bottom: self.top + height };
        for (value, label) in &y.ticks {
            let level = area.bottom - y.share(*value) * height;
            self.canvas.line(&[(left, level), (right, level)], GRID, 0.4);
            self.canvas.line(&[(left - TICK, level), (left, level)], INK, 0.5);
            self.canvas.text((left - TICK - 1.5, level), label, Align::Right, INK);
        }
        self.draw_across(&x, area, true);
        Frame { area, x, y }
    }

    pub(super) fn finish(mut self) -> Picture {
        let note = std::mem::take(&mut self.note);
        if !note.is_empty() {
            self.top += 2.0 + self.paragraph(&note, MARGIN, self.top + 2.0, Align::Left);
        }
        self.canvas.finish(self.page.width, self.top + MARGIN)
    }
}
