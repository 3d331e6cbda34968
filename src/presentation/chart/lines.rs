//! Curves and scattered points on two numeric axes.

use super::axis::AxisSpec;
use super::canvas::{Align, Canvas, Point};
use super::export::Picture;
use super::look::{INK, Look};
use super::page::{Frame, Page, Sheet};
use crate::base::stats::Estimate;

/// A curve with more points than this has markers only now and then.
const ALL_MARKED: usize = 14;
const MARKER_GAP: f64 = 55.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joint {
    /// Straight lines, with intervals as a band.
    Straight,
    /// Each value holds until the next.
    Steps,
    /// Like `Steps`, without markers.
    BareSteps,
    /// Separate points, with intervals as whiskers.
    None,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub(crate) x: Estimate,
    pub(crate) y: Estimate,
    /// Whether a dagger stands beside it.
    pub(crate) flagged: bool,
}

impl Spot {
    pub(crate) fn at(x: f64, y: f64) -> Self {
        Self { x: Estimate::exact(x), y: Estimate::exact(y), flagged: false }
    }
}

pub(crate) struct Curve {
    pub(crate) look: Look,
    pub(crate) spots: Vec<Spot>,
}

pub(crate) struct Lines {
    pub(crate) x: AxisSpec,
    pub(crate) y: AxisSpec,
    pub(crate) joint: Joint,
    /// A thin line to compare with.
    pub(crate) guide: Vec<(f64, f64)>,
    pub(crate) curves: Vec<Curve>,
}

impl Lines {
    pub(crate) fn draw(mut self, page: &Page) -> Picture {
        let has_place = |spot: &Spot| {
            (!self.x.log || spot.x.value > 0.0) && (!self.y.log || spot.y.value > 0.0)
        };
        let mut page = page.clone();
        if !self.curves.iter().flat_map(|curve| &curve.spots).all(has_place) {
            self.curves.iter_mut().for_each(|curve| curve.spots.retain(has_place));
            page.note = format!("{} Points at 0 have no place on a logarithmic axis.", page.note)
                .trim_start()
                .to_owned();
        }
        self.draw_spots(&page)
    }

    fn draw_spots(&self, page: &Page) -> Picture {
        let mut sheet = Sheet::new(page);
        let spots = self.curves.iter().flat_map(|curve| &curve.spots);
        // No measure is negative, whatever its interval says.
        let extent = spots.clone().flat_map(|spot| {
            [
                (spot.x.low().max(0.0), spot.y.low().max(0.0)),
                (spot.x.value, spot.y.value),
                (spot.x.high(), spot.y.high()),
            ]
        });
        let frame = sheet.frame(&self.x, &self.y, extent);
        let canvas = &mut sheet.canvas;
        if !self.guide.is_empty() {
            canvas.dashed(
                &self.guide.iter().map(|&(x, y)| frame.at(x, y)).collect::<Vec<_>>(),
                &[1.5, 1.5],
                INK,
                0.5,
            );
        }
        self.curves.iter().for_each(|curve| self.draw_intervals(canvas, &frame, curve));
        for (number, curve) in
            self.curves.iter().enumerate().filter(|(_, curve)| !curve.spots.is_empty())
        {
            let points: Vec<Point> =
                curve.spots.iter().map(|spot| frame.at(spot.x.value, spot.y.value)).collect();
            let path = if matches!(self.joint, Joint::Steps | Joint::BareSteps) {
                stepped(&points)
            } else {
                points.clone()
            };
            if self.joint != Joint::None {
                curve.look.line(canvas, &path);
            }
            let marked = match self.joint {
                Joint::BareSteps => Vec::new(),
                Joint::None => points,
                Joint::Straight if points.len() <= ALL_MARKED => points,
                _ => along(&path, (number as f64 + 0.5) / self.curves.len() as f64),
            };
            marked.into_iter().for_each(|point| curve.look.marker(canvas, point));
        }
        for spot in spots.filter(|spot| spot.flagged) {
            let (x, y) = frame.at(spot.x.value, spot.y.value);
            canvas.text(
                ((x + 5.0).min(page.width - 2.5), (y - 4.0).max(frame.area.top)),
                "†",
                Align::Centre,
                INK,
            );
        }
        sheet.finish()
    }

    fn draw_intervals(&self, canvas: &mut Canvas, frame: &Frame, curve: &Curve) {
        if self.joint == Joint::None || curve.spots.len() == 1 {
            for Spot { x, y, .. } in &curve.spots {
                canvas.line(
                    &[frame.at(x.low(), y.value), frame.at(x.high(), y.value)],
                    curve.look.ink(),
                    0.45,
                );
                canvas.line(
                    &[frame.at(x.value, y.low()), frame.at(x.value, y.high())],
                    curve.look.ink(),
                    0.45,
                );
            }
        } else if curve.spots.iter().any(|spot| spot.y.interval.is_some()) {
            let upper = curve.spots.iter().map(|spot| frame.at(spot.x.value, spot.y.high()));
            let lower = curve.spots.iter().rev().map(|spot| frame.at(spot.x.value, spot.y.low()));
            canvas.polygon(
                &upper.chain(lower).collect::<Vec<_>>(),
                curve.look.colour,
                (0.8 / self.curves.len() as f64).min(0.18),
            );
        }
    }
}

fn stepped(points: &[Point]) -> Vec<Point> {
    points
        .first()
        .copied()
        .into_iter()
        .chain(points.windows(2).flat_map(|pair| [(pair[1].0, pair[0].1), pair[1]]))
        .collect()
}

/// Points at even distances along a path. Curves differ in `phase`, so that their markers do not hide each other.
fn along(path: &[Point], phase: f64) -> Vec<Point> {
    let (mut points, mut left) = (Vec::new(), phase * MARKER_GAP);
    for pair in path.windows(2) {
        let (dx, dy) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        let length = (dx * dx + dy * dy).sqrt();
        while left < length {
            points.push((pair[0].0 + dx * left / length, pair[0].1 + dy * left / length));
            left += MARKER_GAP;
        }
        left -= length;
    }
    if points.is_empty() { path[..1].to_vec() } else { points }
}
