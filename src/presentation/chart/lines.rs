//! Curves and scattered points on two numeric axes.

use super::area::{Point, distance};
use super::axis::AxisSpec;
use super::canvas::{Align, Canvas};
use super::export::Picture;
use super::look::{INK, Look};
use super::page::{Frame, Page, Sheet};
use crate::base::stats::Estimate;

/// A curve with more points than this has markers only now and then.
const ALL_MARKED: usize = 14;
const MARKER_GAP: f64 = 55.0;
/// Markers nearer than this hide each other.
const CLEARANCE: f64 = 3.5;
const MOST_MOVES: u32 = 80;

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
        let mut page = self.noting_gaps(page);
        let mut sheet = Sheet::new(&page);
        let mut frame = sheet.frame(&self.x, &self.y, self.extent());
        if self.joint == Joint::None
            && self.spread(&frame).iter().any(|(spot, marker)| spot != marker)
        {
            page.add_note("A marker that would hide another is moved aside, on a black line.");
            sheet = Sheet::new(&page);
            frame = sheet.frame(&self.x, &self.y, self.extent());
        }
        self.draw_curves(&mut sheet.canvas, &frame, &self.curves);
        sheet.finish()
    }

    /// Drops the spots that a logarithmic axis has no place for, and says what will not be seen.
    pub(super) fn noting_gaps(&mut self, page: &Page) -> Page {
        let has_place = |spot: &Spot| {
            (!self.x.log || spot.x.value > 0.0) && (!self.y.log || spot.y.value > 0.0)
        };
        let mut page = page.clone();
        if !self.spots().all(has_place) {
            self.curves.iter_mut().for_each(|curve| curve.spots.retain(has_place));
            page.add_note("Points at 0 have no place on a logarithmic axis.");
        }
        let is_shown = |spot: &Spot| self.x.admits(spot.x.value) && self.y.admits(spot.y.value);
        if self.joint == Joint::None && !self.spots().all(is_shown) {
            page.add_note("Some points lie beyond the axes.");
        }
        page
    }

    fn spots(&self) -> impl Iterator<Item = &Spot> + Clone {
        self.curves.iter().flat_map(|curve| &curve.spots)
    }

    /// The points that the axes must reach.
    pub(super) fn extent(&self) -> impl Iterator<Item = Point> + Clone {
        // No measure is negative, whatever its interval says.
        self.spots().flat_map(|Spot { x, y, .. }| {
            [(x.low().max(0.0), y.low().max(0.0)), (x.value, y.value), (x.high(), y.high())]
        })
    }

    /// Each spot's place, and the nearest from which its marker hides no earlier one.
    fn spread(&self, frame: &Frame) -> Vec<(Point, Point)> {
        let mut places: Vec<(Point, Point)> = Vec::new();
        for (x, y) in self.spots().map(|spot| frame.at(spot.x.value, spot.y.value)) {
            let around = (0..MOST_MOVES).map(|step| {
                let (radius, angle) =
                    (3.0 * CLEARANCE + f64::from(step / 4), -0.8 + 2.4 * f64::from(step));
                (x + radius * libm::cos(angle), y + radius * libm::sin(angle))
            });
            let is_free = |&place: &Point| {
                frame.area.holds(place)
                    && places.iter().all(|other| distance(other.1, place) >= CLEARANCE)
            };
            let free = [(x, y)].into_iter().chain(around).find(is_free);
            places.push(((x, y), free.filter(|_| frame.area.holds((x, y))).unwrap_or((x, y))));
        }
        places
    }

    pub(super) fn draw_curves(&self, canvas: &mut Canvas, frame: &Frame, curves: &[Curve]) {
        let area = frame.area;
        let guide: Vec<Point> = self.guide.iter().map(|&(x, y)| frame.at(x, y)).collect();
        area.parts_of(&guide).iter().for_each(|part| canvas.dashed(part, &[1.5, 1.5], INK, 0.5));
        curves.iter().for_each(|curve| self.draw_intervals(canvas, frame, curve));
        let mut spread = if self.joint == Joint::None { self.spread(frame) } else { Vec::new() };
        for &(spot, marker) in spread.iter().filter(|(spot, marker)| spot != marker) {
            canvas.line(&[spot, marker], INK, 0.5);
        }
        for (number, curve) in curves.iter().enumerate() {
            let points: Vec<Point> =
                curve.spots.iter().map(|spot| frame.at(spot.x.value, spot.y.value)).collect();
            let parts = match self.joint {
                Joint::Steps | Joint::BareSteps => area.parts_of(&stepped(&points)),
                Joint::Straight => area.parts_of(&points),
                Joint::None => Vec::new(),
            };
            parts.iter().for_each(|part| curve.look.line(canvas, part));
            let phase = (number as f64 + 0.5) / curves.len() as f64;
            let marked = match self.joint {
                Joint::BareSteps => Vec::new(),
                Joint::None => spread.drain(..points.len()).map(|(_, marker)| marker).collect(),
                Joint::Straight if points.len() <= ALL_MARKED => points,
                _ => parts.iter().flat_map(|part| along(part, phase)).collect(),
            };
            marked
                .into_iter()
                .filter(|&point| area.holds(point))
                .for_each(|point| curve.look.marker(canvas, point));
        }
        let flagged = curves.iter().flat_map(|curve| &curve.spots).filter(|spot| spot.flagged);
        for (x, y) in flagged
            .map(|spot| frame.at(spot.x.value, spot.y.value))
            .filter(|&point| area.holds(point))
        {
            canvas.text(
                ((x + 5.0).min(area.right + 2.5), (y - 4.0).max(area.top)),
                "†",
                Align::Centre,
                INK,
            );
        }
    }

    fn draw_intervals(&self, canvas: &mut Canvas, frame: &Frame, curve: &Curve) {
        if self.joint == Joint::None || curve.spots.len() == 1 {
            for Spot { x, y, .. } in &curve.spots {
                let across = [frame.at(x.low(), y.value), frame.at(x.high(), y.value)];
                let up = [frame.at(x.value, y.low()), frame.at(x.value, y.high())];
                for part in [across, up].iter().flat_map(|whisker| frame.area.parts_of(whisker)) {
                    canvas.line(&part, curve.look.ink(), 0.45);
                }
            }
        } else if curve.spots.iter().any(|spot| spot.y.interval.is_some()) {
            let upper = curve.spots.iter().map(|spot| frame.at(spot.x.value, spot.y.high()));
            let lower = curve.spots.iter().rev().map(|spot| frame.at(spot.x.value, spot.y.low()));
            canvas.polygon(
                &frame.area.part_of(&upper.chain(lower).collect::<Vec<_>>()),
                curve.look.colour,
                (0.8 / self.curves.len() as f64).min(0.18),
            );
        }
    }
}

pub(super) fn stepped(points: &[Point]) -> Vec<Point> {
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
