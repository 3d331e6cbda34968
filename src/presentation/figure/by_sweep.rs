//! Figures of a measure against swept keys.

use super::Figure;
use super::panels::{Panel, Plot, SEPARATE_SCALES};
use super::scene::{Scene, dagger};
use crate::base::stats::Estimate;
use crate::base::units::Time;
use crate::experiments::runs::Series;
use crate::experiments::scenario::CASE;
use crate::presentation::chart::{
    AxisSpec, Curve, Heat, Joint, Lines, Mark, Picture, Row, RowItem, RowPanels, Rows, Spot,
};
use crate::presentation::report::{POLICY, PREDICTOR, Scale, Units, value_of};

/// With no more values than this, each gets a tick.
const MOST_TICKED: usize = 6;
/// A usual figure gets a logarithmic axis if its values span the first factor, in steps of at least the second.
const GEOMETRIC: [f64; 2] = [8.0, 1.4];
/// With no more series than this, the values of a key that is no number get a row each, and else a panel.
const MOST_IN_ROW: usize = 3;
const MOST_SIDE_BY_SIDE: usize = 12;

impl<'a> Scene<'a> {
    /// The axis of a swept key and each value's place on it, if all are numbers or durations.
    fn numeric_axis(&self, dimension: usize) -> Option<(AxisSpec, Vec<f64>)> {
        let (title, values) = (
            self.words.key_title(&self.slice.dimensions[dimension].key),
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
        let mut sorted = places.clone();
        sorted.sort_by(f64::total_cmp);
        let (least, most) = (sorted[0], sorted[sorted.len() - 1]);
        let is_geometric = sorted.len() > 2
            && least > 0.0
            && most >= GEOMETRIC[0] * least
            && sorted.windows(2).all(|pair| pair[1] >= GEOMETRIC[1] * pair[0]);
        axis.log |= self.request.is_usual && is_geometric;
        // Markers at the ends need room beside them.
        let (margin, factor) = (0.08 * (most - least), libm::pow(most / least, 0.08));
        let ends = if axis.log {
            [least / factor, most * factor]
        } else {
            [least - margin, most + margin]
        };
        axis.includes = places.iter().copied().chain(ends).collect();
        axis.tight = true;
        let label = |value: &String| Some(self.label(value)).filter(|label| label != value);
        let are_few = places.len() <= MOST_TICKED
            && places.iter().all(|place| (place * 1000.0).fract() == 0.0);
        if are_few || values.iter().any(|value| label(value).is_some()) {
            let shown = places.iter().zip(values).filter(|(place, _)| !axis.log || **place > 0.0);
            axis.ticks = shown
                .map(|(&place, value)| (place, label(value).unwrap_or(place.to_string())))
                .collect();
            axis.ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Some((axis, places))
    }

    fn mean_in(&self, series: &Series, scale: &Scale) -> Option<Estimate> {
        let mean = series.mean(self.request.measure())?.map(|value| value / scale.divisor);
        Some(if self.request.theme.style.bands { mean } else { Estimate::exact(mean.value) })
    }

    pub(super) fn lines(&self) -> Figure {
        let (measure, along) = (self.request.measure(), self.request.axes[0]);
        let has_bands = self.request.theme.style.bands;
        let about = if has_bands { self.of_runs("Means") } else { self.of_runs_with("Means", "") };
        let data = self.estimates(measure.column());
        let mut panels = self.panels();
        let scales = self.scales_of(measure, &mut panels);
        let Some((x, places)) = self.numeric_axis(along) else {
            return self.figure(self.bars_along(along, &panels, &scales, about), data);
        };
        let mut plots = Vec::new();
        for (panel, scale) in panels.into_iter().zip(&scales) {
            let (mut curves, mut owners) = (Vec::new(), Vec::new());
            for alike in panel.series.chunk_by(|a, b| a.cell.labels() == b.cell.labels()) {
                let spot = |series: &&Series| {
                    Some(Spot {
                        x: Estimate::exact(places[self.place(series, along)]),
                        y: self.mean_in(series, scale)?,
                        flagged: series.unfinished() > 0,
                    })
                };
                let mut spots: Vec<Spot> = alike.iter().filter_map(spot).collect();
                spots.sort_by(|a, b| a.x.value.total_cmp(&b.x.value));
                curves.push(Curve { look: self.look(alike[0]), spots });
                owners.push(alike[0]);
            }
            let y = self.y_axis(&scale.title).including(0.0);
            let lines =
                Lines { x: x.clone(), y, joint: Joint::Straight, guide: Vec::new(), curves };
            plots.push(Plot { title: panel.title, lines, owners });
        }
        let page = |legend| self.page(legend, &about, self.on_unfinished());
        self.figure(self.draw_plots(plots, true, page), data)
    }

    /// Values that are not numbers get bars, since nothing lies between them.
    fn bars_along(
        &self,
        along: usize,
        panels: &[Panel<'a>],
        scales: &[Scale],
        mut about: String,
    ) -> Picture {
        let (dimension, (shape, swatch)) = (&self.slice.dimensions[along], self.bar_or_dot());
        let entries = self.series.chunk_by(|a, b| a.cell.labels() == b.cell.labels()).count();
        let has_rows =
            entries <= MOST_IN_ROW || panels.len() * dimension.values.len() > MOST_SIDE_BY_SIDE;
        let hatched = |series: &Series| {
            self.look_among_policies(self.look(series), self.place(series, POLICY))
        };
        let key = if dimension.key == CASE {
            String::new()
        } else {
            self.words.key_title(&dimension.key)
        };
        let mut drawn = Vec::new();
        for (panel, scale) in panels.iter().zip(scales) {
            let axis = AxisSpec { title: self.y_axis(&scale.title).title, ..self.values_axis("") };
            let mark = |series: &Series| self.mean_in(series, scale).map(shape);
            let first = drawn.len();
            if has_rows {
                let mut rows = Vec::new();
                for value in &dimension.values {
                    let there = panel
                        .series
                        .iter()
                        .filter(|series| value_of(self.results, series, along) == value);
                    let item = |series: &&Series| RowItem {
                        look: hatched(series),
                        mark: mark(series).unwrap_or(Mark::None),
                        remark: dagger(series.unfinished()),
                    };
                    rows.push(Row { label: self.label(value), items: there.map(item).collect() });
                }
                let title = self.x_axis(&key).title;
                drawn.push((panel.title.clone(), Rows { axis, title, reference: None, rows }));
            } else {
                for part in self.split(panel, along) {
                    let (title, rows) = self.rows(&part, axis.clone(), None, mark);
                    drawn.push((title, Rows { title: String::new(), ..rows }));
                }
            }
            RowPanels::share_scale(&mut drawn[first..]);
        }
        if !self.has_separate_scales() {
            RowPanels::share_scale(&mut drawn);
        } else {
            about += &format!(
                " {}",
                if has_rows { SEPARATE_SCALES } else { "Each case has its own scale." }
            );
        }
        let legend =
            if has_rows { self.keys_among_policies(swatch) } else { self.row_keys(swatch) };
        let mut page = self.page(legend, &about, self.on_unfinished());
        // The panels' titles are bare values, so the page names their key.
        if !has_rows && page.title.as_deref() == Some("") && self.request.spec.title.is_none() {
            page.title = Some(self.x_axis(&key).title);
        }
        RowPanels(drawn).draw(&page)
    }

    pub(super) fn heatmap(&self) -> Figure {
        let (measure, x, y) = (self.request.measure(), self.request.axes[0], self.request.axes[1]);
        let units = Units::of(&self.words, measure, &self.series, None);
        let text =
            |series: &Series, mean: f64| units.text(series.point, Some(Estimate::exact(mean)));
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
                mean.map(|mean| text(series, mean)).unwrap_or_default()
                    + if series.unfinished() > 0 { "†" } else { "" },
            );
        }
        let means =
            self.series.iter().filter_map(|&series| Some((series, series.mean(measure)?.value)));
        let mut means = Vec::from_iter(means);
        means.sort_by(|a, b| a.1.total_cmp(&b.1));
        let [least, most] = [means.first(), means.last()]
            .map(|end| end.map(|&(series, mean)| text(series, mean)).unwrap_or_default());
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
            x_title: self.x_axis(&self.words.key_title(&self.slice.dimensions[x].key)).title,
            y_title: self.y_axis(&self.words.key_title(&self.slice.dimensions[y].key)).title,
            scale: [units.title.clone() + &whose.collect::<String>(), least, most],
            columns,
            rows,
            cells,
        };
        self.figure(
            heat.draw(&self.page(
                Vec::new(),
                &self.of_runs_with("Means", ""),
                self.on_unfinished(),
            )),
            self.estimates(measure.column()),
        )
    }
}
