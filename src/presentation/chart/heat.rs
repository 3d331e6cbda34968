//! A grid of shaded cells, darker for more.

use super::area::Area;
use super::canvas::Align;
use super::export::Picture;
use super::look::{Colour, INK, WHITE, blend, lightness};
use super::page::{MARGIN, Page, Sheet};

/// Steadily darker, so that it reads the same in greyscale.
const SHADES: [Colour; 4] =
    [Colour(250, 247, 215), Colour(135, 205, 187), Colour(38, 130, 184), Colour(20, 35, 100)];

pub(crate) struct Heat {
    pub(crate) x_title: String,
    pub(crate) y_title: String,
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<String>,
    /// By row, then column: the value, if any, and its text.
    pub(crate) cells: Vec<Vec<(Option<f64>, String)>>,
    /// The title of the values, and the texts of the least and the greatest.
    pub(crate) scale: [String; 3],
}

fn shade(share: f64) -> Colour {
    let position = share.clamp(0.0, 1.0) * (SHADES.len() - 1) as f64;
    let below = (position as usize).min(SHADES.len() - 2);
    blend(SHADES[below], SHADES[below + 1], position - below as f64)
}

impl Heat {
    pub(crate) fn draw(&self, page: &Page) -> Picture {
        let mut sheet = Sheet::new(page);
        self.draw_scale(&mut sheet);
        let line = sheet.line_height();
        let rows: Vec<Vec<String>> =
            self.rows.iter().map(|label| sheet.wrap(label, 0.32 * page.width)).collect();
        let labels_width = page.text.widest(rows.iter().flatten()) + 3.0;
        let rough_width =
            (page.width - 2.0 * (MARGIN + line) - labels_width) / self.columns.len() as f64;
        // Labels stand level if their words fit, and else upright.
        let level = page
            .text
            .widest(self.columns.iter().flat_map(|label| label.split_inclusive([' ', '-'])))
            < rough_width - 2.0;
        let columns: Vec<Vec<String>> = self
            .columns
            .iter()
            .map(|label| {
                sheet.wrap(label, if level { rough_width - 2.0 } else { 0.45 * page.width })
            })
            .collect();
        let most_lines =
            |labels: &[Vec<String>]| labels.iter().map(Vec::len).max().unwrap_or(1) as f64 * line;
        let below = 3.0
            + if level {
                most_lines(&columns)
            } else {
                page.text.widest(columns.iter().flatten()) + 2.0
            };
        let longest_word = page.text.widest(self.y_title.split(' ')).min(150.0);
        let least = ((most_lines(&rows) + 1.0) * rows.len() as f64).max(longest_word);
        let x_title = sheet.wrap(&self.x_title, page.width - 2.0 * MARGIN).len() as f64 * line;
        let height = sheet.plot_height(
            below + x_title,
            (rows.len() as f64 * 17.0).clamp(60.0, 300.0),
            least,
        );
        let left = sheet.title_up(&self.y_title, height) + labels_width;
        let area =
            Area { left, top: sheet.top, right: page.width - MARGIN, bottom: sheet.top + height };
        let (cell_width, cell_height) =
            (area.width() / columns.len() as f64, height / rows.len() as f64);

        let values = self.cells.iter().flatten().filter_map(|cell| cell.0);
        let (low, high) = values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        let texts_fit =
            page.text.widest(self.cells.iter().flatten().map(|cell| &cell.1)) < cell_width - 1.0;
        for (row, (label, cells)) in rows.iter().zip(&self.cells).enumerate() {
            let y = area.top + (row as f64 + 0.5) * cell_height;
            sheet.label(label, (left - 3.0, y), Align::Right);
            for (column, (value, text)) in cells.iter().enumerate() {
                let x = left + (column as f64 + 0.5) * cell_width;
                let colour = value.map_or(WHITE, |value| {
                    shade(if high > low { (value - low) / (high - low) } else { 0.0 })
                });
                sheet.canvas.rectangle(
                    Area::between(
                        (x - cell_width / 2.0 + 0.25, y - cell_height / 2.0 + 0.25),
                        (x + cell_width / 2.0 - 0.25, y + cell_height / 2.0 - 0.25),
                    ),
                    colour,
                );
                let shown =
                    if texts_fit { text.as_str() } else { text.trim_start_matches(|c| c != '†') };
                sheet.canvas.text(
                    (x, y),
                    shown,
                    Align::Centre,
                    if lightness(colour) < 0.5 { WHITE } else { INK },
                );
            }
        }
        let stride = if level { 1 } else { (most_lines(&columns) / cell_width).ceil() as usize };
        for (column, label) in columns.iter().enumerate().step_by(stride) {
            let x = left + (column as f64 + 0.5) * cell_width;
            if level {
                sheet.paragraph(label, x, area.bottom + 2.0, Align::Centre);
                continue;
            }
            for (number, part) in label.iter().enumerate() {
                let beside = x + (number as f64 - (label.len() - 1) as f64 / 2.0) * line;
                sheet.canvas.text(
                    (beside, area.bottom + 3.0 + page.text.width(part) / 2.0),
                    part,
                    Align::Upright,
                    INK,
                );
            }
        }
        sheet.top = area.bottom + below;
        sheet.centred_under(&self.x_title, area);
        sheet.finish()
    }

    fn draw_scale(&self, sheet: &mut Sheet) {
        const STEPS: usize = 40;
        let [title, least, greatest] = &self.scale;
        let (middle, half) = (sheet.page.width / 2.0, 0.18 * sheet.page.width);
        sheet.centred_under(title, Area::between((0.0, 0.0), (sheet.page.width, 0.0)));
        let y = sheet.top + sheet.line_height() / 2.0 + 1.0;
        for step in 0..STEPS {
            let share = step as f64 / STEPS as f64;
            sheet.canvas.rectangle(
                Area::between(
                    (middle - half + 2.0 * half * share, y - 3.0),
                    (middle + half, y + 3.0),
                ),
                shade(share + 0.5 / STEPS as f64),
            );
        }
        sheet.canvas.outline(
            Area::between((middle - half, y - 3.0), (middle + half, y + 3.0)),
            INK,
            0.3,
        );
        sheet.canvas.text((middle - half - 3.0, y), least, Align::Right, INK);
        sheet.canvas.text((middle + half + 3.0, y), greatest, Align::Left, INK);
        sheet.top += sheet.line_height() + 6.0;
    }
}
