//! What surrounds a plot: the title, the legend, the axes and the notes.

use super::area::{Area, Point};
use super::axis::{Axis, AxisSpec, Direction};
use super::canvas::{Align, Canvas};
use super::export::Picture;
use super::legend::{Key, Legend, Place};
use super::look::{GRID, INK, WHITE};
use super::text::Lettering;

pub(super) const MARGIN: f64 = 2.0;
const TICK: f64 = 2.5;

#[derive(Clone, Default)]
pub(crate) struct Page {
    pub(crate) width: f64,
    /// By default, what the content needs. A page never gets too low for its content.
    pub(crate) height: Option<f64>,
    pub(crate) text: Lettering,
    pub(crate) title: Option<String>,
    pub(crate) legend: Vec<Key>,
    pub(crate) legend_place: Place,
    pub(crate) note: String,
}

impl Page {
    pub(crate) fn add_note(&mut self, sentence: &str) {
        if !self.note.contains(sentence) {
            self.note = format!("{} {sentence}", self.note).trim_start().to_owned();
        }
    }

    /// `draw` returns notes on what it had to do. Those take room, so it then draws once more.
    pub(super) fn drawn_with_notes(
        mut self,
        draw: impl Fn(&mut Sheet) -> Vec<&'static str>,
    ) -> Picture {
        loop {
            let (mut sheet, before) = (Sheet::new(&self), self.note.len());
            draw(&mut sheet).into_iter().for_each(|note| self.add_note(note));
            if self.note.len() == before {
                return sheet.finish();
            }
        }
    }
}

/// A page that is being drawn, from the top down.
pub(super) struct Sheet {
    /// Its width is what a legend at the side leaves.
    pub(super) page: Page,
    full_width: f64,
    pub(super) canvas: Canvas,
    /// Where the free space begins.
    pub(super) top: f64,
    /// Where the plot lies, once it is drawn.
    pub(super) plot: Area,
    legend: Legend,
    note: Vec<String>,
}

/// A plot's area with its axes.
pub(super) struct Frame {
    pub(super) area: Area,
    pub(super) x: Axis,
    pub(super) y: Axis,
}

impl Frame {
    /// It may lie outside the area, if an axis has limits.
    pub(super) fn at(&self, x: f64, y: f64) -> Point {
        (
            self.area.left + self.x.reach(x) * self.area.width(),
            self.area.bottom - self.y.reach(y) * self.area.height(),
        )
    }
}

impl Sheet {
    pub(super) fn new(page: &Page) -> Self {
        let room = page.width - 2.0 * MARGIN;
        let legend = match page.legend_place {
            Place::Above | Place::Below => Legend::new(&page.legend, &page.text, room, usize::MAX),
            Place::Beside | Place::Inside { .. } => {
                Legend::new(&page.legend, &page.text, 0.4 * room, 1)
            }
            Place::Nowhere => Legend::default(),
        };
        let mut sheet = Self {
            page: page.clone(),
            full_width: page.width,
            canvas: Canvas::new(page.text.clone()),
            top: MARGIN,
            plot: Area::between((0.0, 0.0), (0.0, 0.0)),
            legend: Legend::default(),
            note: Vec::new(),
        };
        sheet.note = sheet.wrap(&page.note, room);
        let title = sheet.wrap(page.title.as_deref().unwrap_or_default(), room);
        sheet.top += sheet.paragraph(&title, page.width / 2.0, sheet.top, Align::Centre);
        match page.legend_place {
            Place::Above => sheet.legend_across(&legend),
            Place::Beside if legend.width > 0.0 => sheet.page.width -= legend.width + 2.0 * MARGIN,
            _ => {}
        }
        sheet.top += 0.5 * page.text.size + if sheet.top > MARGIN { 2.0 } else { 0.0 };
        Self { legend, ..sheet }
    }

    fn legend_across(&mut self, legend: &Legend) {
        legend.draw(self, ((self.full_width - legend.width) / 2.0, self.top));
        self.top += legend.height;
    }

    pub(super) fn line_height(&self) -> f64 {
        self.page.text.line_height()
    }

    pub(super) fn wrap(&self, text: &str, room: f64) -> Vec<String> {
        if text.is_empty() { Vec::new() } else { self.page.text.wrap(text, room) }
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

    /// What a page of some `height` leaves for a plot that has `below` under it.
    fn height_left(&self, height: f64, below: f64) -> f64 {
        let note = if self.note.is_empty() {
            0.0
        } else {
            2.0 + self.note.len() as f64 * self.line_height()
        };
        let legend =
            if self.page.legend_place == Place::Below { 2.0 + self.legend.height } else { 0.0 };
        height - self.top - below - legend - note - MARGIN
    }

    /// The height of a plot that makes the page as tall as it is wide.
    pub(super) fn square_height(&self, below: f64) -> f64 {
        self.height_left(self.full_width - 0.5, below)
    }

    /// The height of a plot with `below` under it: what the page's height leaves, else `usual`.
    pub(super) fn plot_height(&self, below: f64, usual: f64, least: f64) -> f64 {
        let least = match self.page.legend_place {
            Place::Inside { .. } => least.max(self.legend.height + 4.0 * MARGIN),
            _ => least,
        };
        self.page.height.map_or(usual, |height| self.height_left(height, below)).max(least)
    }

    /// The height that the tallest of some panels' titles takes.
    pub(super) fn titles_height(&self, titles: &[Vec<String>]) -> f64 {
        match titles.iter().map(Vec::len).max().unwrap_or(0) {
            0 => 0.0,
            lines => 2.5 + lines as f64 * self.line_height(),
        }
    }

    pub(super) fn title_over(&mut self, lines: &[String], area: Area) {
        let top = area.top - 2.5 - lines.len() as f64 * self.line_height();
        let half = self.page.text.widest(lines) / 2.0;
        let x = ((area.left + area.right) / 2.0).min(self.page.width - half - 0.5);
        self.paragraph(lines, x, top, Align::Centre);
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
            Axis::fit(spec, values.clone(), right - left, Direction::Across, &self.page.text)
        };
        let edge = self.page.width - MARGIN;
        let right =
            edge - reserved.max(fit(edge - reserved).widest_label(&self.page.text) / 2.0 + 1.0);
        (fit(right), right)
    }

    /// The height that a horizontal axis takes.
    pub(super) fn across_height(&self, title: &str) -> f64 {
        TICK + 2.0
            + (1 + self.wrap(title, self.page.width - 2.0 * MARGIN).len()) as f64
                * self.line_height()
    }

    /// Draws the grid, and the axis under `area` with its title.
    pub(super) fn draw_across(&mut self, axis: &Axis, area: Area, has_grid: bool) {
        self.ticks_across(axis, area, has_grid, true);
        self.close_plot(area, &axis.title);
    }

    /// Leaves room for the labels of ticks under the plot, and draws a title under those.
    pub(super) fn close_plot(&mut self, area: Area, title: &str) {
        (self.plot, self.top) = (area, area.bottom + TICK + 2.0 + self.line_height());
        self.centred_under(title, area);
    }

    pub(super) fn ticks_across(
        &mut self,
        axis: &Axis,
        area: Area,
        has_grid: bool,
        has_labels: bool,
    ) {
        for (value, label) in &axis.ticks {
            let x = area.left + axis.share(*value) * area.width();
            if has_grid {
                self.canvas.line(&[(x, area.top), (x, area.bottom)], GRID, 0.4);
            }
            self.canvas.line(&[(x, area.bottom), (x, area.bottom + TICK)], INK, 0.5);
            let half = self.page.text.width(label) / 2.0;
            self.paragraph(
                &std::slice::from_ref(label)[..has_labels.into()],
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
    }

    pub(super) fn ticks_up(&mut self, axis: &Axis, area: Area, has_labels: bool) {
        for (value, label) in &axis.ticks {
            let (left, level) = (area.left, area.bottom - axis.share(*value) * area.height());
            self.canvas.line(&[(left, level), (area.right, level)], GRID, 0.4);
            self.canvas.line(&[(left - TICK, level), (left, level)], INK, 0.5);
            if has_labels {
                self.canvas.text((left - TICK - 1.5, level), label, Align::Right, INK);
            }
        }
    }

    /// Draws the title of an upright axis, and returns where its plot begins.
    pub(super) fn beside_up(&mut self, axis: &Axis, height: f64) -> f64 {
        self.title_up(&axis.title, height) + axis.widest_label(&self.page.text) + TICK + 1.5
    }

    /// A title under the middle of `area`, moved as far as it must be to stay on the page.
    pub(super) fn centred_under(&mut self, title: &str, area: Area) {
        let lines = self.wrap(title, self.page.width - 2.0 * MARGIN);
        let half = self.page.text.widest(&lines) / 2.0;
        let x = ((area.left + area.right) / 2.0)
            .min(self.page.width - MARGIN - half)
            .max(MARGIN + half);
        self.top += self.paragraph(&lines, x, self.top, Align::Centre);
    }

    /// Draws a title up the left edge beside a plot, and returns where the space after it begins.
    pub(super) fn title_up(&mut self, title: &str, height: f64) -> f64 {
        let lines = self.wrap(title, height + self.page.text.size);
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
        let below = self.across_height(&x.title);
        let height = self.plot_height(
            below,
            (0.52 * self.page.width).clamp(90.0, 170.0).min(self.square_height(below)),
            50.0,
        );
        let y = Axis::fit(
            y,
            points.clone().map(|point| point.1),
            height,
            Direction::Up,
            &self.page.text,
        );
        let left = self.beside_up(&y, height);
        let (x, right) = self.fit_across(x, points.map(|point| point.0), left, 3.0);
        let area = Area { left, top: self.top, right, bottom: self.top + height };
        self.ticks_up(&y, area, true);
        self.draw_across(&x, area, true);
        Frame { area, x, y }
    }

    pub(super) fn finish(mut self) -> Picture {
        let (legend, plot) = (std::mem::take(&mut self.legend), self.plot);
        match self.page.legend_place {
            _ if legend.width == 0.0 => {}
            Place::Below => {
                self.top += 2.0;
                self.legend_across(&legend);
            }
            Place::Beside => {
                let left = self.page.width + MARGIN;
                legend.draw(&mut self, (left, plot.top));
                self.top = self.top.max(plot.top + legend.height);
            }
            Place::Inside { is_right, is_low } => {
                let inset = 2.0 * MARGIN;
                let x =
                    if is_right { plot.right - inset - legend.width } else { plot.left + inset };
                let y = if is_low { plot.bottom - inset - legend.height } else { plot.top + inset };
                let ground = Area::between(
                    (x - MARGIN, y - 1.0),
                    (x + legend.width + MARGIN, y + legend.height + 1.0),
                );
                self.canvas.rectangle(ground, WHITE);
                self.canvas.outline(ground, GRID, 0.5);
                legend.draw(&mut self, (x, y));
            }
            Place::Above | Place::Nowhere => {}
        }
        let note = std::mem::take(&mut self.note);
        if !note.is_empty() {
            self.top += 2.0 + self.paragraph(&note, MARGIN, self.top + 2.0, Align::Left);
        }
        self.canvas.finish(self.full_width, self.top + MARGIN)
    }
}
