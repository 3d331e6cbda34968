//! The results that one figure shows, with their labels, looks and page.

use super::request::{Dimension, POLICY, PREDICTOR, Request, SWEPT};
use super::{Figure, Plotted};
use crate::base::stats::{self, Estimate};
use crate::experiments::measure::Measure;
use crate::experiments::runs::{Results, Series};
use crate::experiments::scenario::{Direction, FigureKind, Order, PAPER_POLICIES, PAPER_SELECTOR};
use crate::presentation::chart::{AxisSpec, Key, Look, Page, Picture, Swatch};
use crate::presentation::report::{Scale, estimate_columns, estimate_fields};

/// These keep their looks from one experiment to the next.
fn fixed_looks() -> Vec<&'static str> {
    PAPER_POLICIES.into_iter().chain([PAPER_SELECTOR]).collect()
}

pub(super) struct Scene<'a> {
    pub(super) results: &'a Results,
    pub(super) request: &'a Request,
    /// Everything in the experiment, shown or not, so that a filter changes no look.
    all: &'a [Dimension],
    pub(super) dimensions: Vec<Dimension>,
    pub(super) series: Vec<&'a Series>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(results: &'a Results, request: &'a Request, all: &'a [Dimension]) -> Self {
        let series =
            request.cells(&results.manifest).map(|run| &results.at(run.point)[run.cell]).collect();
        let mut scene =
            Self { results, request, all, dimensions: request.dimensions.clone(), series };
        for index in [POLICY, PREDICTOR] {
            scene.dimensions[index].values = scene.dimensions[index]
                .values
                .iter()
                .filter(|value| scene.with(index, value).next().is_some())
                .cloned()
                .collect();
        }
        if let Some(Order::ByValue(direction)) = request.spec.order {
            let index = usize::from(request.spec.grouped_by_predictor());
            let sign = if direction == Direction::Ascending { 1.0 } else { -1.0 };
            let mean = |value: &str| {
                let means: Vec<f64> = scene
                    .with(index, value)
                    .filter_map(|series| Some(scene.shown(series)?.value))
                    .collect();
                stats::mean(&means).map_or(f64::INFINITY, |mean| sign * mean)
            };
            let mut values = scene.dimensions[index].values.clone();
            values.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
            scene.dimensions[index].values = values;
        }
        let mut series = std::mem::take(&mut scene.series);
        series.sort_by_cached_key(|series| {
            [POLICY, PREDICTOR].map(|index| scene.place(series, index))
        });
        Self { series, ..scene }
    }

    /// The value that the figure shows of a series.
    pub(super) fn shown(&self, series: &Series) -> Option<Estimate> {
        match self.request.spec.kind {
            FigureKind::Ratios => {
                series.ratio_to(self.results.baseline(series.point), self.request.measure())
            }
            _ => series.mean(self.request.measure()),
        }
    }

    /// Those values as a table, under this name.
    pub(super) fn estimates(&self, name: &str) -> Plotted {
        let rows = self.series.iter().map(|&series| (series, estimate_fields(self.shown(series))));
        self.plotted(&estimate_columns(name), rows)
    }

    pub(super) fn value(&self, series: &'a Series, dimension: usize) -> &'a str {
        match dimension {
            POLICY => &series.cell.policy,
            PREDICTOR => &series.cell.predictor,
            _ => &self.results.manifest.points[series.point].swept[dimension - SWEPT],
        }
    }

    /// Where the series stands among the values that are shown.
    pub(super) fn place(&self, series: &'a Series, dimension: usize) -> usize {
        self.dimensions[dimension]
            .values
            .iter()
            .position(|value| value == self.value(series, dimension))
            .unwrap_or(0)
    }

    pub(super) fn with(&self, dimension: usize, value: &str) -> impl Iterator<Item = &'a Series> {
        self.series.iter().copied().filter(move |series| self.value(series, dimension) == value)
    }

    pub(super) fn label(&self, name: &str) -> String {
        self.request.style.label(name)
    }

    pub(super) fn name_of(&self, series: &Series) -> String {
        let policy = self.label(&series.cell.policy);
        if self.all[PREDICTOR].values.len() > 1 {
            format!("{policy} ({})", self.label(&series.cell.predictor))
        } else {
            policy
        }
    }

    pub(super) fn policy_look(&self, policy: &str) -> Look {
        let policies = &self.all[POLICY].values;
        let fixed = |label: &str| fixed_looks().iter().position(|&name| name == label);
        let others_before = policies
            .iter()
            .take_while(|other| *other != policy)
            .filter(|other| fixed(other).is_none())
            .count();
        let mut free = (0..).filter(|&slot| {
            fixed_looks().get(slot).is_none_or(|name| policies.iter().all(|other| other != name))
        });
        Look::nth(fixed(policy).or_else(|| free.nth(others_before)).unwrap_or(0))
    }

    pub(super) fn varied(&self, look: Look, predictor: &str) -> Look {
        let predictors = &self.all[PREDICTOR].values;
        look.variant(
            predictors.iter().position(|other| other == predictor).unwrap_or(0),
            predictors.len(),
        )
    }

    pub(super) fn look(&self, series: &Series) -> Look {
        self.varied(self.policy_look(&series.cell.policy), &series.cell.predictor)
    }

    pub(super) fn policy_keys(&self, swatch: Swatch) -> Vec<Key> {
        let key = |policy: &String| Key {
            label: self.label(policy),
            look: self.varied(self.policy_look(policy), &self.dimensions[PREDICTOR].values[0]),
            swatch,
        };
        self.dimensions[POLICY].values.iter().map(key).collect()
    }

    /// None if the experiment has just one predictor.
    pub(super) fn predictor_keys(&self, swatch: Swatch) -> Vec<Key> {
        let key = |predictor: &String| Key {
            label: self.label(predictor),
            look: self.varied(Look::neutral(), predictor),
            swatch,
        };
        self.dimensions[PREDICTOR]
            .values
            .iter()
            .filter(|_| self.all[PREDICTOR].values.len() > 1)
            .map(key)
            .collect()
    }

    /// Policies and predictors apart, unless a look does not split that way or there are few.
    pub(super) fn legend(&self, swatch: Swatch) -> Vec<Key> {
        let splits = self.all[POLICY].values.len() <= fixed_looks().len()
            && self.dimensions[PREDICTOR].values.len()
                <= if swatch == Swatch::Marker { 2 } else { 6 };
        if self.dimensions[PREDICTOR].values.len() == 1
            || (splits && self.dimensions[POLICY].values.len() > 2)
        {
            // Among the policies, a bare `none` would pass for one of them.
            let worded = |key: Key| Key {
                label: if key.label == "none" {
                    "no predictor".to_owned()
                } else {
                    format!("with {}", key.label)
                },
                ..key
            };
            return self
                .policy_keys(swatch)
                .into_iter()
                .chain(self.predictor_keys(swatch).into_iter().map(worded))
                .collect();
        }
        let first_of_each = self
            .series
            .chunk_by(|a, b| a.cell.policy == b.cell.policy && a.cell.predictor == b.cell.predictor)
            .map(|own| own[0]);
        first_of_each
            .map(|series| Key { label: self.name_of(series), look: self.look(series), swatch })
            .collect()
    }

    pub(super) fn scale(&self, measure: Measure) -> Scale {
        Scale::of(measure, self.series.iter().copied())
    }

    pub(super) fn x_axis(&self, title: &str) -> AxisSpec {
        AxisSpec {
            log: self.request.spec.log_x,
            ..AxisSpec::new(self.request.spec.x_label.as_deref().unwrap_or(title))
        }
    }

    pub(super) fn y_axis(&self, title: &str) -> AxisSpec {
        AxisSpec {
            log: self.request.spec.log_y,
            ..AxisSpec::new(self.request.spec.y_label.as_deref().unwrap_or(title))
        }
    }

    /// As in "1 run", "30 runs" or "2 to 8 runs".
    pub(super) fn runs(&self) -> String {
        let counts = || self.series.iter().map(|series| series.runs.len());
        match (counts().min().unwrap_or(0), counts().max().unwrap_or(0)) {
            (1, 1) => "1 run".to_owned(),
            (least, most) if least == most => format!("{most} runs"),
            (least, most) => format!("{least} to {most} runs"),
        }
    }

    /// Says what the marks are, as in "Means of 30 runs, 95% intervals."
    pub(super) fn of_runs(&self, what: &str) -> String {
        self.of_runs_with(what, ", 95% intervals")
    }

    pub(super) fn of_runs_with(&self, what: &str, spread: &str) -> String {
        if self.series.iter().all(|series| series.runs.len() == 1) {
            "One run each.".to_owned()
        } else {
            format!("{what} of {}{spread}.", self.runs())
        }
    }

    /// `about` says what the figure shows, and `unfinished` what became of incomplete runs.
    pub(super) fn page(&self, legend: Vec<Key>, about: &str, unfinished: &str) -> Page {
        let (spec, style, manifest) =
            (&self.request.spec, &self.request.style, &self.results.manifest);
        let fixed = self
            .dimensions
            .iter()
            .enumerate()
            .skip(SWEPT)
            .filter(|(index, _)| !self.request.axes.contains(index));
        let fixed: Vec<String> = fixed
            .map(|(_, dimension)| {
                format!("{} = {}", self.label(&dimension.key), dimension.values[0])
            })
            .collect();
        let mut traces: Vec<&str> = self
            .series
            .iter()
            .map(|series| &manifest.points[series.point])
            .filter(|point| point.synthetic_trace || (style.notes && point.has_trace))
            .map(|point| point.trace.as_str())
            .collect();
        traces.sort_unstable();
        traces.dedup();
        let mut source = traces.join(", ") + if traces.is_empty() { "" } else { "." };
        source.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        let is_marked = self.series.iter().any(|series| series.unfinished() > 0);
        // A title of the user's own takes the place of the one that names the fixed keys.
        let is_untold = style.notes && spec.title.is_some() && !fixed.is_empty();
        let setting = if is_untold { format!("At {}.", fixed.join(", ")) } else { String::new() };
        let parts = [
            setting.as_str(),
            if style.notes { about } else { "" },
            &source,
            if is_marked { unfinished } else { "" },
        ];
        Page {
            title: Some(spec.title.clone().unwrap_or(fixed.join(", "))),
            height: spec.height_in_points(),
            legend,
            note: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "),
            ..super::page(style)
        }
    }

    /// A table of plotted numbers whose rows begin with the names of a series.
    pub(super) fn plotted<R: IntoIterator<Item = String>>(
        &self,
        columns: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = (&'a Series, R)>,
    ) -> Plotted {
        let header = self
            .dimensions
            .iter()
            .map(|dimension| dimension.key.as_str())
            .chain(columns.iter().map(AsRef::as_ref))
            .chain(["not_complete"]);
        let row = |(series, numbers): (&'a Series, R)| {
            (0..self.dimensions.len())
                .map(|index| self.value(series, index).to_owned())
                .chain(numbers)
                .chain([series.unfinished().to_string()])
                .collect()
        };
        [header.map(str::to_owned).collect()].into_iter().chain(rows.into_iter().map(row)).collect()
    }

    pub(super) fn figure(&self, picture: Picture, data: Plotted) -> Figure {
        Figure { name: self.request.name.clone(), picture, data }
    }
}

/// Marks a series with incomplete runs, and counts them.
pub(super) fn dagger(series: &Series) -> String {
    if series.unfinished() > 0 { format!("†{}", series.unfinished()) } else { String::new() }
}

pub(super) const LEFT_OUT: &str = "†\u{a0}Incomplete runs, left out.";
