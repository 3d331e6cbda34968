//! Figures with a row for each policy or predictor.

use super::scene::{LEFT_OUT, Scene, dagger};
use super::{Figure, Plotted};
use crate::base::output::number;
use crate::base::stats::FiveNumbers;
use crate::experiments::runs::Series;
use crate::presentation::chart::{Mark, Row, RowItem, Rows, Swatch};
use crate::presentation::report::{POLICY, PREDICTOR};

impl<'a> Scene<'a> {
    pub(super) fn bars(&self) -> Figure {
        let measure = self.request.measure();
        let (scale, data) = (self.scale(measure), self.estimates(measure.column()));
        // A bar's length means nothing on a logarithmic axis.
        let (shape, swatch): (fn(_) -> Mark, _) = if self.values_axis("").log {
            (Mark::Dot, Swatch::Marker)
        } else {
            (Mark::Bar, Swatch::Fill)
        };
        let mark = |series: &Series| {
            series.mean(measure).map(|mean| shape(mean.map(|value| value / scale.divisor)))
        };
        self.rows(&scale.title, None, swatch, &self.of_runs("Means"), data, mark)
    }

    pub(super) fn boxes(&self) -> Figure {
        let measure = self.request.measure();
        let scale = self.scale(measure);
        let five = |series: &Series, divisor: f64| {
            FiveNumbers::of(series.values(measure).iter().map(|value| value / divisor).collect())
        };
        let numbers = |five: Option<FiveNumbers>| {
            let ends = five.as_ref().map_or([f64::NAN; 5], |five| {
                [five.low, five.quartiles[0], five.quartiles[1], five.quartiles[2], five.high]
            });
            let outliers: Vec<String> =
                five.into_iter().flat_map(|five| five.outliers).map(number).collect();
            ends.map(number).into_iter().chain([outliers.join(" ")])
        };
        let data = self.plotted(
            &[
                "low_whisker",
                "q1",
                &format!("median_{}", measure.column()),
                "q3",
                "high_whisker",
                "outliers",
            ],
            self.series.iter().map(|&series| (series, numbers(five(series, 1.0)))),
        );
        let about = self.of_runs_with("Quartiles", "; whiskers reach up to 1.5 boxes");
        self.rows(&scale.title, None, Swatch::Fill, &about, data, |series| {
            five(series, scale.divisor).map(Mark::Box)
        })
    }

    pub(super) fn ratios(&self) -> Figure {
        let (measure, baseline) =
            (self.request.measure(), self.results.baseline(self.series[0].point));
        let data = self.estimates("ratio");
        let title = format!("{} relative to {}", self.words.title(measure), self.name_of(baseline));
        let about = self.of_runs(if measure.is_often_zero() {
            "Ratios of sums"
        } else {
            "Paired geometric means"
        });
        self.rows(&title, Some(1.0), Swatch::Marker, &about, data, |series| {
            self.shown(series).map(Mark::Dot)
        })
    }

    fn rows(
        &self,
        title: &str,
        reference: Option<f64>,
        swatch: Swatch,
        about: &str,
        data: Plotted,
        mark: impl Fn(&'a Series) -> Option<Mark>,
    ) -> Figure {
        let group = self.request.spec.group();
        // Within a row it is the policies that need telling apart, in greyscale too.
        let hatched = |look: crate::presentation::chart::Look, place: usize| {
            if group == PREDICTOR { look.hatched(place) } else { look }
        };
        let item = |series: &'a Series| RowItem {
            look: hatched(self.look(series), self.place(series, POLICY)),
            mark: mark(series).unwrap_or(Mark::None),
            remark: dagger(series.unfinished()),
        };
        let row = |value: &String| Row {
            label: self.label(value),
            items: self.with(group, value).map(item).collect(),
        };
        let mut legend =
            if group == POLICY { self.predictor_keys(swatch) } else { self.policy_keys(swatch) };
        legend.iter_mut().enumerate().for_each(|(place, key)| key.look = hatched(key.look, place));
        let rows = Rows {
            axis: self.values_axis(title),
            title: self.y_axis("").title,
            reference,
            rows: self.slice.dimensions[group].values.iter().map(row).collect(),
        };
        self.figure(rows.draw(&self.page(legend, about, LEFT_OUT)), data)
    }
}
