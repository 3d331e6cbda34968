//! Figures of a measure against swept keys.

use super::Figure;
use super::scene::{LEFT_OUT, Scene, dagger};
use crate::base::stats::Estimate;
use crate::base::units::Time;
use crate::experiments::runs::Series;
use crate::experiments::scenario::CASE;
use crate::presentation::chart::{
    AxisSpec, Curve, Heat, Joint, Lines, Mark, Row, RowItem, Rows, Spot, Swatch,
};
use crate::presentation::report::{POLICY, PREDICTOR, Scale};

/// With no more values than this, each gets a tick.
const MOST_TICKED: usize = 6;

impl<'a> Scene<'a> {
    /// The axis of a swept key and each value's place on it, if all are numbers or durations.
    fn numeric_axis(&self, dimension: usize) -> Option<(AxisSpec, Vec<f64>)> {
        let (title, values) = (
            self.label(&self.slice.dimensions[dimension].key),
            &self.slice.dimensions[dimension].values,
        );
        if self.slice.dimensions[dimension].key == CASE {
            return None;
        }
        let numbers = values
            .iter()
            .map(|value| value.parse().ok().filter(|number: &f64| number.is_finite()))
            .collect::<Option<Vec<f64>>>();
        let (mut axis, places) = match numbers {
            Some(numbers) => (self.x_axis(&title), numbers),
            None => {
                let seconds = values
                    .iter()
                    .map(|value| Some(Time::parse_duration(value).ok()?.as_secs()))
                    .collect::<Option<Vec<f64>>>()?;
                let scale = Scale::new(&title, true, seconds.iter().copied().fold(0.0, f64::max));
                (
                    self.x_axis(&scale.title),
                    seconds.iter().map(|seconds| seconds / scale.divisor).collect(),
                )
            }
        };
        let label = |value: &String| Some(self.label(value)).filter(|label| label != value);
        let are_few =
            places.len() <= MOST_TICKED && places.iter().all(|place| place.fract() == 0.0);
        if are_few || values.iter().any(|value| label(value).is_some()) {
            let shown = places.iter().zip(values).filter(|(place, _)| !axis.log || **place > 0.0);
            axis.ticks = shown
                .map(|(&place, value)| (place, label(value).unwrap_or(place.to_string())))
                .collect();
            axis.ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Some((axis, places))
    }

    /// Values that are not numbers get a row each, since nothing lies between them.
    pub(super) fn lines(&self) -> Figure {
        let (measure, along) = (self.request.measure(), self.request.axes[0]);
        let scale = self.scale(measure);
        let has_bands = self.request.theme.style.bands;
        let mean = |series: &Series| {
            let mean = series.mean(measure)?.map(|value| value / scale.divisor);
            Some(if has_bands { mean } else { Estimate::exact(mean.value) })
        };
        let about = if has_bands { self.of_runs("Means") } else { self.of_runs_with("Means", "") };
        let page = |swatch| self.page(self.legend(swatch), &about, LEFT_OUT);
        let Some((x, places)) = self.numeric_axis(along) else {
            let item = |series: &Series| RowItem {
                look: self.look(series),
                mark: mean(series).map_or(Mark::None, Mark::Dot),
                remark: dagger(series.unfinished()),
            };
            let rows = self.slice.dimensions[along]
                .values
                .iter()
                .map(|value| Row {
                    label: self.label(value),
                    items: self.with(along, value).map(item).collect(),
                })
                .collect();
            let key = &self.slice.dimensions[along].key;
            let title =
                self.x_axis(&if key == CASE { String::new() } else { self.label(key) }).title;
            let axis =
                AxisSpec { limits: self.values_axis("").limits, ..self.y_axis(&scale.title) };
            return self.figure(
                Rows { axis, title, reference: None, rows }.draw(&page(Swatch::Marker)),
                self.estimates(measure.column()),
            );
        };
        let curve = |own: &[&'a Series]| {
            let spot = |&series: &&'a Series| {
                Some(Spot {
                    x: Estimate::exact(places[self.place(series, along)]),
                    y: mean(series)?,
                    flagged: series.unfinished() > 0,
                })
            };
            let mut spots: Vec<Spot> = own.iter().filter_map(spot).collect();
            spots.sort_by(|a, b| a.x.value.total_cmp(&b.x.value));
            Curve { look: self.look(own[0]), spots }
        };
        let curves = self
            .series
            .chunk_by(|a, b| a.cell.policy == b.cell.policy && a.cell.predictor == b.cell.predictor)
            .map(curve)
            .collect();
        let lines = Lines {
            x: AxisSpec { includes: places.clone(), ..x },
            y: self.y_axis(&scale.title).including(0.0),
            joint: Joint::Straight,
            guide: Vec::new(),
            curves,
        };
        self.figure(lines.draw(&page(Swatch::MarkedLine)), self.estimates(measure.column()))
    }

    pub(super) fn heatmap(&self) -> Figure {
        let (measure, x, y) = (self.request.measure(), self.request.axes[0], self.request.axes[1]);
        let scale = self.scale(measure);
        let [columns, rows] = [x, y].map(|index| {
            self.slice.dimensions[index]
                .values
                .iter()
                .map(|value| self.label(value))
                .collect::<Vec<_>>()
        });
        let mut cells = vec![vec![(None, String::new()); columns.len()]; rows.len()];
        for &series in &self.series {
            let mean = series.mean(measure).map(|mean| mean.value);
            cells[self.place(series, y)][self.place(series, x)] = (
                mean,
                mean.map(|mean| scale.text(mean)).unwrap_or_default()
                    + if series.unfinished() > 0 { "†" } else { "" },
            );
        }
        let end = |pick: fn(f64, f64) -> f64| {
            cells
                .iter()
                .flatten()
                .filter_map(|cell| cell.0)
                .reduce(pick)
                .map(|value| scale.text(value))
                .unwrap_or_default()
        };
        let whose = [POLICY, PREDICTOR]
            .into_iter()
            .filter(|index| !self.request.axes.contains(index))
            .map(|index| {
                format!(
                    ", {} {}",
                    self.slice.dimensions[index].key,
                    self.label(&self.slice.dimensions[index].values[0])
                )
            });
        let heat = Heat {
            x_title: self.x_axis(&self.label(&self.slice.dimensions[x].key)).title,
            y_title: self.y_axis(&self.label(&self.slice.dimensions[y].key)).title,
            scale: [scale.title.clone() + &whose.collect::<String>(), end(f64::min), end(f64::max)],
            columns,
            rows,
            cells,
        };
        self.figure(
            heat.draw(&self.page(Vec::new(), &self.of_runs_with("Means", ""), LEFT_OUT)),
            self.estimates(measure.column()),
        )
    }
}
