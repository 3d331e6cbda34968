//! A graph in layers from the top down, with one path picked out.

use super::area::Area;
use super::export::Picture;
use super::look::{Colour, Look};
use super::page::{MARGIN, Page, Sheet};

const EDGE: Colour = Colour(175, 175, 175);
/// How often each node is moved towards its neighbours, which untangles the edges.
const SWEEPS: usize = 4;

pub(crate) struct Layers {
    /// For each node.
    pub(crate) levels: Vec<usize>,
    pub(crate) edges: Vec<(usize, usize)>,
    /// In order.
    pub(crate) path: Vec<usize>,
    /// Of the other nodes, and of the path.
    pub(crate) looks: [Look; 2],
}

impl Layers {
    /// Each node's place across, from 0 to 1.
    fn places(&self, rows: &mut [Vec<usize>]) -> Vec<f64> {
        let mut places = vec![0.0; self.levels.len()];
        let spread = |row: &[usize], places: &mut [f64]| {
            row.iter()
                .enumerate()
                .for_each(|(at, &node)| places[node] = (at as f64 + 0.5) / row.len() as f64)
        };
        rows.iter().for_each(|row| spread(row, &mut places));
        let mut neighbours = [vec![Vec::new(); places.len()], vec![Vec::new(); places.len()]];
        for &(from, to) in &self.edges {
            neighbours[0][to].push(from);
            neighbours[1][from].push(to);
        }
        for side in (0..=SWEEPS).map(|sweep| &neighbours[sweep % 2]) {
            for row in &mut *rows {
                let centre = |node: usize| match side[node].len() {
                    0 => places[node],
                    count => {
                        side[node].iter().map(|&other| places[other]).sum::<f64>() / count as f64
                    }
                };
                row.sort_by_cached_key(|&node| centre(node).to_bits());
                spread(row, &mut places);
            }
        }
        places
    }

    pub(crate) fn draw(&self, page: &Page) -> Picture {
        let mut sheet = Sheet::new(page);
        let mut rows = vec![Vec::new(); self.levels.iter().max().map_or(1, |last| last + 1)];
        self.levels.iter().enumerate().for_each(|(node, &level)| rows[level].push(node));
        let usual = (rows.len() as f64 * 18.0).clamp(60.0, 260.0).min(sheet.square_height(0.0));
        let height = sheet.plot_height(0.0, usual, 40.0);
        let area = Area {
            left: MARGIN,
            top: sheet.top,
            right: sheet.page.width - MARGIN,
            bottom: sheet.top + height,
        };
        let (places, pitch) = (self.places(&mut rows), height / rows.len() as f64);
        let at = |node: usize| {
            (
                area.left + places[node] * area.width(),
                area.top + (self.levels[node] as f64 + 0.5) * pitch,
            )
        };
        let width = (60.0 / self.edges.len().max(1) as f64).sqrt().clamp(0.2, 0.6);
        self.edges
            .iter()
            .for_each(|&(from, to)| sheet.canvas.line(&[at(from), at(to)], EDGE, width));
        self.path.windows(2).for_each(|pair| {
            sheet.canvas.line(&[at(pair[0]), at(pair[1])], self.looks[1].colour, 1.2)
        });
        let others = (0..places.len()).map(|node| (node, self.looks[0], 0.3));
        for (node, look, least) in
            others.chain(self.path.iter().map(|&node| (node, self.looks[1], 1.5)))
        {
            let room = pitch.min(area.width() / rows[self.levels[node]].len() as f64);
            let ((x, y), half) = (at(node), (0.35 * room).clamp(least, 2.5));
            sheet
                .canvas
                .rectangle(Area::between((x - half, y - half), (x + half, y + half)), look.colour);
        }
        (sheet.plot, sheet.top) = (area, area.bottom);
        sheet.finish()
    }
}
