//! Labelled rows of bars, boxes or dots. Rows run across, so that long labels stay level.

use super::area::Area;
use super::axis::AxisSpec;
use super::canvas::{Align, Canvas};
use super::export::Picture;
use super::look::{GRID, INK, Look, WHITE};
use super::page::{MARGIN, Page, Sheet};
use crate::base::stats::{Estimate, FiveNumbers};

/// The share of the page's width that labels may take before they wrap.
const LABEL_SHARE: f64 = 0.36;

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Bar(Estimate),
    Dot(Estimate),
    Box(FiveNumbers),
    None,
}

pub(crate) struct RowItem {
    pub(crate) look: Look,
    pub(crate) mark: Mark,
    /// A few characters to stand after the mark.
    pub(crate) remark: String,
}

pub(crate) struct Row {
    pub(crate) label: String,
    pub(crate) items: Vec<RowItem>,
}

pub(crate) struct Rows {
    pub(crate) axis: AxisSpec,
    /// The title of the labels.
    pub(crate) title: String,
    /// A value to mark with a line.
    pub(crate) reference: Option<f64>,
    pub(crate) rows: Vec<Row>,
}

impl Mark {
    fn values(&self) -> Vec<f64> {
        match self {
            Self::Bar(estimate) => vec![0.0, estimate.value, estimate.high()],
            Self::Dot(estimate) => vec![estimate.low(), estimate.high()],
            Self::Box(five) => {
                [five.low, five.high].into_iter().chain(five.outliers.iter().copied()).collect()
            }
            Self::None => Vec::new(),
        }
    }
}

impl Rows {
    pub(crate) fn draw(mut self, page: &Page) -> Picture {
        for item in self.rows.iter_mut().flat_map(|row| &mut row.items) {
            item.spell_out_zero(self.axis.log);
            item.spell_out_beyond(&self.axis);
        }
        self.draw_marks(page)
    }

    fn draw_marks(&self, page: &Page) -> Picture {
        let mut sheet = Sheet::new(page);
        let items = || self.rows.iter().flat_map(|row| &row.items);
        let labels: Vec<Vec<String>> = self
            .rows
            .iter()
            .map(|row| sheet.wrap(&row.label, LABEL_SHARE * sheet.page.width))
            .collect();
        let has_remarks = items().any(|item| !item.remark.is_empty());
        let least_pitch = if has_remarks { page.text.size + 0.5 } else { 5.5 };
        let height_at = |pitch: f64, number: usize| {
            (self.rows[number].items.len() as f64 * pitch)
                .max(labels[number].len() as f64 * sheet.line_height() - 2.0)
                + 4.0
        };
        let total_at =
            |pitch: f64| (0..self.rows.len()).map(|number| height_at(pitch, number)).sum::<f64>();
        let usual_pitch = (110.0 / items().count() as f64).clamp(least_pitch.max(6.5), 11.0);
        let height = sheet.plot_height(
            sheet.across_height(&self.axis.title),
            total_at(usual_pitch),
            total_at(least_pitch),
        );
        let pitch = (0..)
            .map(|step| 14.0 - 0.25 * f64::from(step))
            .find(|&pitch| pitch <= least_pitch || total_at(pitch) <= height)
            .unwrap_or(least_pitch);
        let heights: Vec<f64> = (0..self.rows.len())
            .map(|number| height_at(pitch, number) * height / total_at(pitch))
            .collect();

        let left =
            sheet.title_up(&self.title, height) + page.text.widest(labels.iter().flatten()) + 4.0;
        let remarks = page.text.widest(items().map(|item| &item.remark))
            + if has_remarks { 5.0 } else { MARGIN };
        let values: Vec<f64> =
            items().flat_map(|item| item.mark.values()).chain(self.reference).collect();
        let (axis, right) = sheet.fit_across(&self.axis, values.iter().copied(), left, remarks);
        let area = Area { left, top: sheet.top, right, bottom: sheet.top + height };
        let x = |value: f64| left + axis.share(value) * area.width();
        sheet.draw_across(&axis, area, true);
        if let Some(reference) = self.reference.filter(|&value| self.axis.admits(value)) {
            sheet.canvas.dashed(
                &[(x(reference), area.top), (x(reference), area.bottom)],
                &[2.5, 1.5],
                INK,
                0.6,
            );
        }
        let mut top = area.top;
        for ((row, label), height) in self.rows.iter().zip(&labels).zip(heights) {
            sheet.label(label, (left - 4.0, top + height / 2.0), Align::Right);
            if row.items.iter().any(|item| matches!(item.mark, Mark::Dot(_))) {
                sheet.canvas.line(&[(left, top), (right, top)], GRID, 0.4);
            }
            for (number, item) in row.items.iter().enumerate() {
                let y = top
                    + height / 2.0
                    + (number as f64 - (row.items.len() - 1) as f64 / 2.0) * pitch;
                item.draw(&mut sheet.canvas, &self.axis, &x, y, pitch);
                if !item.remark.is_empty() {
                    sheet.canvas.text(
                        (item.mark.values().into_iter().map(x).fold(left, f64::max) + 4.0, y),
                        &item.remark,
                        Align::Left,
                        INK,
                    );
                }
            }
            top += height;
        }
        sheet.finish()
    }
}

impl RowItem {
    /// A bar of no length would look like a missing one, and a logarithmic axis has no place for 0.
    fn spell_out_zero(&mut self, is_log: bool) {
        let words = match &self.mark {
            Mark::Bar(estimate) if estimate.value == 0.0 => "0",
            Mark::Dot(estimate) if is_log && estimate.value == 0.0 => "0",
            Mark::Box(five) if is_log && five.quartiles[1] == 0.0 => "median 0",
            _ => return,
        };
        self.remark.insert_str(0, words);
        if is_log {
            self.mark = Mark::None;
        }
    }

    /// A mark that is cut off at the end of the axis would seem to end there.
    fn spell_out_beyond(&mut self, axis: &AxisSpec) {
        let value = match &mut self.mark {
            Mark::Bar(estimate) | Mark::Dot(estimate) => estimate.value,
            Mark::Box(five) => {
                five.outliers.retain(|&outlier| axis.admits(outlier));
                five.quartiles[1]
            }
            Mark::None => return,
        };
        if !axis.admits(value) {
            let is_above = axis.limits[1].is_some_and(|most| value > most);
            let decimals = [100.0, 10.0].iter().filter(|&&limit| value.abs() < limit).count();
            self.remark
                .insert_str(0, &format!("{}{value:.decimals$}", if is_above { '→' } else { '←' }));
        }
    }

    fn draw(
        &self,
        canvas: &mut Canvas,
        axis: &AxisSpec,
        x: &impl Fn(f64) -> f64,
        y: f64,
        pitch: f64,
    ) {
        let whisker = |canvas: &mut Canvas, from: f64, to: f64, colour, width| {
            let cap = (0.24 * pitch).min(2.0);
            canvas.line(&[(x(from), y), (x(to), y)], colour, width);
            [from, to].into_iter().filter(|&end| axis.admits(end)).for_each(|end| {
                canvas.line(&[(x(end), y - cap), (x(end), y + cap)], colour, width)
            });
        };
        match &self.mark {
            Mark::Bar(estimate) => {
                self.look.bar(
                    canvas,
                    Area::between(
                        (x(0.0), y - 0.46 * pitch),
                        (x(estimate.value), y + 0.46 * pitch),
                    ),
                );
                if let Some((low, high)) = estimate.interval {
                    // A pale edge keeps the interval visible on a dark bar.
                    whisker(canvas, low, low, WHITE, 1.3);
                    canvas.line(&[(x(low), y), (x(estimate.value), y)], WHITE, 1.3);
                    whisker(canvas, low, high, INK, 0.6);
                }
            }
            Mark::Dot(estimate) => {
                if let Some((low, high)) = estimate.interval {
                    whisker(canvas, low, high, self.look.ink(), 0.7);
                }
                if axis.admits(estimate.value) {
                    self.look.marker(canvas, (x(estimate.value), y));
                }
            }
            Mark::Box(five) => {
                whisker(canvas, five.low, five.high, INK, 0.5);
                let [lower, median, upper] = five.quartiles.map(x);
                self.look.bar(
                    canvas,
                    Area::between((lower, y - 0.42 * pitch), (upper, y + 0.42 * pitch)),
                );
                [(WHITE, 1.8), (INK, 0.9)].into_iter().for_each(|(colour, width)| {
                    canvas.line(
                        &[(median, y - 0.42 * pitch), (median, y + 0.42 * pitch)],
                        colour,
                        width,
                    )
                });
                let mut spots: Vec<i64> = five
                    .outliers
                    .iter()
                    .map(|&outlier| (2.0 * x(outlier)).round() as i64)
                    .collect();
                spots.dedup();
                spots.into_iter().for_each(|spot| {
                    canvas.rectangle(
                        Area::between(
                            (spot as f64 / 2.0 - 0.6, y - 0.6),
                            (spot as f64 / 2.0 + 0.6, y + 0.6),
                        ),
                        INK,
                    )
                });
            }
            Mark::None => {}
        }
    }
}
