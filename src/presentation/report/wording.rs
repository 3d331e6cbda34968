//! What things are called in tables, figures and findings: by their labels, and with no more words than tell them apart.

use std::collections::{HashMap, HashSet};

use super::Scale;
use crate::experiments::measure::Measure;
use crate::experiments::runs::{Cell, Manifest, Results, Series};
use crate::experiments::scenario::{CASE, Style, given_for};

pub(super) const EACH_BASELINE: &str = "each point's baseline";

pub(crate) struct Wording<'a> {
    manifest: &'a Manifest,
    pub(crate) style: &'a Style,
    /// Whether predictors need naming. They do not if there is one, or if labels stand for them.
    pub(crate) has_predictors: bool,
    /// The policies that run with more than one.
    crossed: HashSet<&'a str>,
}

impl<'a> Wording<'a> {
    pub(crate) fn new(manifest: &'a Manifest, style: &'a Style) -> Self {
        let (mut firsts, mut crossed, mut unnamed) =
            (HashMap::new(), HashSet::new(), HashSet::new());
        for cell in manifest.points.iter().flat_map(|point| &point.cells) {
            let (policy, predictor) = cell.labels();
            crossed.extend(
                (*firsts.entry(policy).or_insert(predictor) != predictor).then_some(policy),
            );
            unnamed.extend((!cell.names_predictor).then_some(predictor));
        }
        Self { manifest, style, has_predictors: !crossed.is_empty() || unnamed.len() > 1, crossed }
    }

    pub(crate) fn label(&self, name: &str) -> String {
        self.style.label(name)
    }

    pub(crate) fn cell(&self, cell: &Cell) -> String {
        let (policy, predictor) = cell.labels();
        if self.crossed.contains(policy) || (self.has_predictors && !cell.names_predictor) {
            format!("{} ({})", self.label(policy), self.label(predictor))
        } else {
            self.label(policy)
        }
    }

    /// That of the points of some series, if they have the same.
    pub(crate) fn baseline(&self, results: &Results, series: &[&Series]) -> String {
        let name = |series: &&Series| self.cell(&results.baseline(series.point).cell);
        let names: HashSet<String> =
            series.chunk_by(|a, b| a.point == b.point).map(|own| name(&own[0])).collect();
        if names.len() == 1 { name(&series[0]) } else { EACH_BASELINE.to_owned() }
    }

    /// As `key = value`, or just the name of a case.
    pub(crate) fn setting(&self, key: &str, value: &str) -> String {
        match key {
            CASE => self.label(value),
            _ => format!("{} = {}", self.label(key), self.style.value_label(value)),
        }
    }

    pub(crate) fn point(&self, point: usize) -> String {
        let settings = self.manifest.swept_keys.iter().zip(&self.manifest.points[point].swept);
        settings.map(|(key, value)| self.setting(key, value)).collect::<Vec<_>>().join(", ")
    }

    /// As in "3 cases" or "12 sweep points".
    pub(crate) fn points(&self, count: usize) -> String {
        let kind = match (self.manifest.has_cases(), self.manifest.swept_keys.len()) {
            (true, 1) => "case",
            (true, _) => "point",
            _ => "sweep point",
        };
        format!("{count} {kind}{}", if count == 1 { "" } else { "s" })
    }

    fn label_of(&self, measure: Measure) -> Option<String> {
        [measure.stem(), measure.column()]
            .iter()
            .find_map(|name| given_for(name, &self.style.labels))
            .cloned()
    }

    pub(crate) fn title(&self, measure: Measure) -> String {
        self.label_of(measure).unwrap_or_else(|| measure.title().to_owned())
    }

    /// For the middle of a sentence.
    pub(crate) fn noun(&self, measure: Measure) -> String {
        self.label_of(measure).unwrap_or_else(|| measure.title().to_lowercase())
    }

    pub(crate) fn scale<'s>(
        &self,
        measure: Measure,
        series: impl IntoIterator<Item = &'s Series>,
    ) -> Scale {
        let means = series.into_iter().filter_map(|series| series.mean(measure));
        Scale::new(
            &self.title(measure),
            measure.is_time(),
            means.fold(0.0, |largest, mean| mean.value.max(largest)),
        )
    }
}

/// With a capital at its start.
pub(crate) fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}
