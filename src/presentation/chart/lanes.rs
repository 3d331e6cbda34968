//! Lanes of blocks along a time axis, as in a Gantt chart.

use super::area::Area;
use super::axis::AxisSpec;
use super::canvas::Align;
use super::export::Picture;
use super::look::{INK, Look, WHITE, blend, lightness};
use super::page::{Page, Sheet};

/// With more blocks than this, they are gathered into cells, so that the file stays small.
const MOST_BLOCKS: usize = 6000;
/// The smallest lane or cell that print shows.
const FINEST: f64 = 1.0;
/// The lowest lane that shows hatching, and gaps between lanes.
const DETAILED: f64 = 3.5;
const ALWAYS_NAMED: usize = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) lane: usize,
    pub(crate) start: f64,
    pub(crate) end: f64,
    /// Its position in `Lanes::looks`. Later kinds are drawn over earlier ones.
    pub(crate) kind: usize,
}

pub(crate) struct Lanes {
    pub(crate) x: AxisSpec,
    /// The title of the lanes.
    pub(crate) title: String,
    pub(crate) labels: Vec<String>,
    pub(crate) looks: Vec<Look>,
    pub(crate) blocks: Vec<Block>,
}

impl Lanes {
    pub(crate) fn draw(&self, page: &Page) -> Picture {
        let mut sheet = Sheet::new(page);
        let lanes = self.labels.len().max(1) as f64;
        let below = sheet.across_height(&self.x.title);
        let most = (0.6 * page.width).max(2.0 * lanes.min(100.0)).clamp(150.0, 240.0);
        let usual = (lanes * 12.0).min(most).min(sheet.square_height(below));
        let height = sheet.plot_height(below, usual, self.height_of_labels(&sheet).max(40.0));
        let pitch = height / lanes;
        let labels = self.shown_labels(&sheet, pitch);
        let left = sheet.title_up(&self.title, height)
            + page.text.widest(labels.iter().flat_map(|label| &label.1))
            + 4.0;
        let (axis, right) = sheet.fit_across(
            &self.x,
            self.blocks.iter().flat_map(|block| [block.start, block.end]),
            left,
            3.0,
        );
        let area = Area { left, top: sheet.top, right, bottom: sheet.top + height };
        let x = |time: f64| left + axis.share(time) * area.width();
        if self.blocks.len() > MOST_BLOCKS || pitch < FINEST {
            self.draw_cells(&mut sheet, area, &x);
        } else {
            let [least, most] = self.x.limits;
            let mut blocks = self.blocks.clone();
            blocks.retain(|block| {
                least.is_none_or(|least| block.end > least)
                    && most.is_none_or(|most| block.start < most)
            });
            blocks.sort_by_key(|block| block.kind);
            let inset = if pitch < DETAILED { 0.0 } else { 0.1 * pitch };
            let mut former = vec![None; self.labels.len()];
            for Block { lane, start, end, kind } in blocks {
                // In a thin lane a border is a mere dot, so every other one of a row of like blocks is paler too.
                let is_pale = former[lane] == Some((start, kind, false));
                former[lane] = Some((end, kind, is_pale));
                let top = area.top + lane as f64 * pitch;
                let block = Area::between(
                    (x(start), top + inset),
                    (x(end).max(x(start) + 0.3), top + pitch - inset),
                );
                if pitch < DETAILED {
                    sheet.canvas.rectangle(
                        block,
                        blend(self.looks[kind].colour, WHITE, if is_pale { 0.35 } else { 0.0 }),
                    )
                } else {
                    self.looks[kind].fill(&mut sheet.canvas, block)
                }
                // The lightest blocks are the background.
                if lightness(self.looks[kind].colour) < 0.85
                    && block.width() > 1.5
                    && self.x.admits(start)
                {
                    sheet.canvas.line(
                        &[(block.left, block.top), (block.left, block.bottom)],
                        INK,
                        0.55,
                    );
                }
            }
        }
        for (lane, label) in labels {
            let y = area.top + (lane as f64 + 0.5) * pitch;
            sheet.label(&label, (left - 4.0, y), Align::Right);
            sheet.canvas.line(&[(left - 2.0, y), (left, y)], INK, 0.5);
        }
        sheet.draw_across(&axis, area, false);
        sheet.finish()
    }

    /// A few lanes always get room for their names.
    fn height_of_labels(&self, sheet: &Sheet) -> f64 {
        if self.labels.len() > ALWAYS_NAMED {
            return 0.0;
        }
        let lines =
            self.labels.iter().map(|label| sheet.wrap(label, 0.3 * sheet.page.width).len()).max();
        (lines.unwrap_or(0) * self.labels.len()) as f64 * sheet.line_height()
    }

    /// Whether lanes are too many or too full to show each block and its hatching.
    pub(crate) fn is_dense(&self) -> bool {
        self.blocks.len() > MOST_BLOCKS || self.labels.len() > 40
    }

    /// Every lane's label if there is room, and else the numbers of some lanes.
    fn shown_labels(&self, sheet: &Sheet, pitch: f64) -> Vec<(usize, Vec<String>)> {
        let wrapped: Vec<Vec<String>> = self
            .labels
            .iter()
            .take(100)
            .map(|label| sheet.wrap(label, 0.3 * sheet.page.width))
            .collect();
        if wrapped.iter().all(|lines| lines.len() as f64 * sheet.line_height() - 1.0 <= pitch) {
            return wrapped.into_iter().enumerate().collect();
        }
        let round = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
        let stride = round
            .into_iter()
            .find(|&stride| stride as f64 * pitch >= 2.0 * sheet.line_height())
            .unwrap_or(1);
        (0..self.labels.len()).step_by(stride).map(|lane| (lane, vec![lane.to_string()])).collect()
    }

    /// Shades each cell of a grid by mixing the colours of what it covers, and joins equal neighbours.
    fn draw_cells(&self, sheet: &mut Sheet, area: Area, x: &impl Fn(f64) -> f64) {
        const LEVELS: f64 = 6.0;
        const MOST_CELLS: f64 = 45_000.0;
        let rows = self.labels.len().min((area.height() / FINEST) as usize).max(1);
        let columns = (area.width() / FINEST).min(MOST_CELLS / rows as f64) as usize;
        let (width, height) = (area.width() / columns as f64, area.height() / rows as f64);
        let row_of = |lane: usize| lane * rows / self.labels.len();
        let (mut lanes_in, mut covered) =
            (vec![0.0; rows], vec![vec![0.0; self.looks.len()]; rows * columns]);
        (0..self.labels.len()).for_each(|lane| lanes_in[row_of(lane)] += 1.0);
        for block in &self.blocks {
            let (row, from, to) = (
                row_of(block.lane),
                (x(block.start) - area.left) / width,
                (x(block.end) - area.left) / width,
            );
            for column in from as usize..(to.ceil() as usize).min(columns) {
                covered[row * columns + column][block.kind] +=
                    (to.min(column as f64 + 1.0) - from.max(column as f64)) / lanes_in[row];
            }
        }
        let colour = |shares: &Vec<f64>| {
            let (mut mixed, mut total) = (WHITE, (1.0 - shares.iter().sum::<f64>()).max(0.0));
            total = (total * LEVELS).round();
            for (look, share) in self
                .looks
                .iter()
                .zip(shares)
                .map(|(look, share)| (look, (share * LEVELS).round()))
                .filter(|part| part.1 > 0.0)
            {
                total += share;
                mixed = blend(mixed, look.colour, share / total);
            }
            mixed
        };
        for (row, cells) in covered.chunks(columns).enumerate() {
            let (colours, mut left) = (cells.iter().map(colour).collect::<Vec<_>>(), area.left);
            for run in colours.chunk_by(|a, b| a == b) {
                // Each cell reaches under the next, so that no seams show when edges are smoothed.
                let (top, right) =
                    (area.top + row as f64 * height, left + run.len() as f64 * width);
                sheet.canvas.rectangle(
                    Area::between(
                        (left, top),
                        ((right + 0.3).min(area.right), (top + height + 0.3).min(area.bottom)),
                    ),
                    run[0],
                );
                left = right;
            }
        }
    }
}
