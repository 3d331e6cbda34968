//! Small multiples: curves that would tangle, a few to a panel, on common axes.

use super::area::Area;
use super::axis::{Axis, Direction};
use super::canvas::Align;
use super::export::Picture;
use super::lines::{Joint, Lines, stepped};
use super::page::{Frame, MARGIN, Page, Sheet};

const LEAST_WIDTH: f64 = 80.0;
const MOST_COLUMNS: usize = 4;

impl Lines {
    /// Each of the `panels` has a title, and takes so many of the curves. The guide is in all.
    pub(crate) fn draw_in_panels(mut self, page: &Page, panels: &[(String, usize)]) -> Picture {
        if self.joint == Joint::Steps {
            self.guide = stepped(&self.guide);
        }
        let mut sheet = Sheet::new(&self.noting_gaps(page));
        let (text, width) = (&page.text, sheet.page.width);
        let columns = ((width / LEAST_WIDTH) as usize).clamp(1, MOST_COLUMNS).min(panels.len());
        let rows = panels.len().div_ceil(columns);
        let room = (width - 5.0 * text.size) / columns as f64;
        let titles: Vec<Vec<String>> =
            panels.iter().map(|panel| sheet.wrap(&panel.0, room - 2.0)).collect();
        let above =
            7.0 + titles.iter().map(Vec::len).max().unwrap_or(1) as f64 * sheet.line_height();
        let rows_of = |height: f64| rows as f64 * (above + height);
        let all = sheet.plot_height(
            sheet.across_height(&self.x.title),
            rows_of((0.65 * room).min(70.0)),
            rows_of(30.0),
        );
        let height = all / rows as f64 - above;
        let y = Axis::fit(&self.y, self.extent().map(|point| point.1), height, Direction::Up, text);
        let left = sheet.beside_up(&y, all);
        let fit = |gap: f64| {
            let length = (width - MARGIN - left + gap / 2.0) / columns as f64 - gap;
            (
                Axis::fit(
                    &self.x,
                    self.extent().map(|point| point.0),
                    length,
                    Direction::Across,
                    text,
                ),
                length,
            )
        };
        // The last label of one panel and the first of the next must not meet.
        let gap = fit(text.size).0.widest_label(text) + 3.0;
        let (x, length) = fit(gap);
        let whole = Area {
            left,
            top: sheet.top,
            right: width - MARGIN - gap / 2.0,
            bottom: sheet.top + all,
        };
        let (mut frame, mut curves) = (Frame { area: whole, x, y }, &self.curves[..]);
        for (number, (title, &(_, count))) in titles.iter().zip(panels).enumerate() {
            let (row, column) = (number / columns, number % columns);
            let (left, top) = (
                left + column as f64 * (length + gap),
                whole.top + row as f64 * (above + height) + above,
            );
            frame.area = Area::between((left, top), (left + length, top + height));
            sheet.paragraph(
                title,
                left + length / 2.0,
                top - 2.5 - title.len() as f64 * text.line_height(),
                Align::Centre,
            );
            sheet.ticks_up(&frame.y, frame.area, column == 0);
            sheet.ticks_across(&frame.x, frame.area, true, number + columns >= panels.len());
            self.draw_curves(
                &mut sheet.canvas,
                &frame,
                curves.split_off(..count).unwrap_or_default(),
            );
        }
        sheet.close_plot(whole, &self.x.title);
        sheet.finish()
    }
}
