//! Figures that sum up several cases or sweep points.

use super::scene::{LEFT_OUT, Scene, dagger};
use super::{Figure, Plotted};
use crate::base::output::number;
use crate::base::stats::{Estimate, critical_difference};
use crate::experiments::runs::{ALPHA, Series, Standing, pooled_ratio};
use crate::experiments::scenario::CASE;
use crate::presentation::chart::{Key, Look, Mark, Ranking, Row, RowItem, Rows, Swatch};
use crate::presentation::report::{POLICY, PREDICTOR, estimate_columns, estimate_fields};

impl<'a> Scene<'a> {
    /// In the order in which they are shown.
    fn standings(&self, series: &[&'a Series]) -> Vec<Standing<'a>> {
        let mut standings = self.results.standings(series, self.request.measure());
        standings
            .sort_by_key(|own| [POLICY, PREDICTOR].map(|index| self.place(own.first(), index)));
        standings
    }

    /// Says what ratios are, and over how many points each is pooled.
    fn of_ratios(&self, points: usize) -> String {
        let what = if self.request.measure().is_often_zero() {
            "Ratios of sums"
        } else {
            "Paired geometric means"
        };
        let pooled = if points > 1 {
            format!(" Each is over {}.", self.words.points(points))
        } else {
            String::new()
        };
        self.of_runs(what) + &pooled
    }

    /// Bars for each case, as ratios to the baseline there.
    pub(super) fn cases(&self) -> Figure {
        let along = self.request.axes[0];
        let dimension = &self.slice.dimensions[along];
        // A bar's length means nothing on a logarithmic axis.
        let (shape, swatch): (fn(_) -> Mark, _) = if self.values_axis("").log {
            (Mark::Dot, Swatch::Marker)
        } else {
            (Mark::Bar, Swatch::Fill)
        };
        // Within a case it is the policies that need telling apart, in greyscale too.
        let hatched = |look: Look, place: usize| {
            if self.words.has_predictors { look } else { look.hatched_unless_exact(place) }
        };
        let (mut data, mut rows, mut points) = (ratio_header(&[&dimension.key]), Vec::new(), 1);
        for value in &dimension.values {
            let mut items = Vec::new();
            for standing in self.standings(&self.with(along, value).collect::<Vec<_>>()) {
                let series = standing.first();
                items.push(RowItem {
                    look: hatched(self.look(series), self.place(series, POLICY)),
                    mark: standing.ratio.map_or(Mark::None, shape),
                    remark: dagger(standing.unfinished()),
                });
                data.push(ratio_row(&standing, &[value], standing.ratio));
                points = points.max(standing.pairs.len());
            }
            rows.push(Row { label: self.label(value), items });
        }
        let keys = self.legend(swatch).into_iter().enumerate();
        let legend =
            keys.map(|(place, key)| Key { look: hatched(key.look, place), ..key }).collect();
        let baseline = self.words.baseline(self.results, &self.series);
        let title = if dimension.key == CASE { String::new() } else { self.label(&dimension.key) };
        let rows = Rows {
            axis: self.values_axis(&format!(
                "{} relative to {baseline}",
                self.words.title(self.request.measure())
            )),
            title: self.y_axis(&title).title,
            reference: Some(1.0),
            rows,
        };
        self.figure(rows.draw(&self.page(legend, &self.of_ratios(points), LEFT_OUT)), data)
    }

    /// Each forecast and variant against its control; nothing if there are none.
    pub(super) fn gains(&self) -> Option<Figure> {
        let measure = self.request.measure();
        let (mut data, mut rows) =
            (ratio_header(&["control_policy", "control_predictor"]), Vec::<Row>::new());
        let (mut shown, mut points) = (Vec::new(), 1);
        for standing in self.standings(&self.series) {
            let pairs = standing.controlled(self.results);
            let Some(&(own, control)) = pairs.first() else { continue };
            let (ratio, unfinished) =
                (pooled_ratio(&pairs, measure), pairs.iter().map(|pair| pair.0.unfinished()).sum());
            let label = match own.cell.policy == control.cell.policy {
                true => self.label(&own.cell.policy),
                false => {
                    format!("{} against {}", self.label(&own.cell.policy), self.name_of(control))
                }
            };
            let item = RowItem {
                look: self.look(own),
                mark: ratio.map_or(Mark::None, Mark::Dot),
                remark: dagger(unfinished),
            };
            match rows.last_mut().filter(|row| row.label == label) {
                Some(row) => row.items.push(item),
                None => rows.push(Row { label, items: vec![item] }),
            }
            data.push(ratio_row(
                &standing,
                &[&control.cell.policy, &control.cell.predictor],
                ratio,
            ));
            shown.extend(ratio.map(|_| (own, control)));
            points = points.max(pairs.len());
        }
        let first = &shown.first()?.1.cell.predictor;
        let against = match shown.iter().all(|(own, control)| {
            own.cell.policy == control.cell.policy && control.cell.predictor == *first
        }) {
            true if first == "none" => "the same policy with no predictor".to_owned(),
            true => format!("the same policy with {}", self.label(first)),
            false => "the plainer variant".to_owned(),
        };
        let mut legend = self.predictor_keys(Swatch::Marker);
        legend
            .retain(|key| shown.iter().any(|pair| self.label(&pair.0.cell.predictor) == key.label));
        let rows = Rows {
            axis: self.values_axis(&format!("{} relative to {against}", self.words.title(measure))),
            title: self.y_axis("").title,
            reference: Some(1.0),
            rows,
        };
        Some(self.figure(rows.draw(&self.page(legend, &self.of_ratios(points), LEFT_OUT)), data))
    }

    /// Of those that run at every point; nothing without two.
    pub(super) fn critical_difference(&self) -> Option<Figure> {
        let everyone = self.standings(&self.series);
        let points =
            std::collections::BTreeSet::from_iter(self.series.iter().map(|series| series.point))
                .len();
        let everywhere = everyone.iter().filter(|own| own.pairs.len() == points);
        let series: Vec<&Series> =
            everywhere.flat_map(|own| own.pairs.iter().map(|pair| pair.0)).collect();
        let mut standings =
            Some(self.standings(&series)).filter(|standings| standings.len() > 1)?;
        standings.sort_by(|a, b| a.mean_rank.total_cmp(&b.mean_rank));
        // Points share their seeds, so they add no rankings. Cases count as Demšar's data sets do.
        let cases = self.slice.dimensions.iter().find(|dimension| dimension.key == CASE);
        let cases = cases.map_or(1, |cases| cases.values.len().min(points));
        let blocks = series.iter().map(|own| own.runs.len()).min()?.max(cases);
        let critical = critical_difference(standings.len(), blocks, ALPHA);
        let mut data = vec![
            ["policy", "predictor", "mean_rank", "critical_difference", "not_complete"]
                .map(str::to_owned)
                .to_vec(),
        ];
        for own in &standings {
            let (cell, unfinished) = (&own.first().cell, own.unfinished().to_string());
            data.push(vec![
                cell.policy.clone(),
                cell.predictor.clone(),
                number(own.mean_rank),
                number(critical),
                unfinished,
            ]);
        }
        let name = |own: &Standing| {
            let mark = if own.unfinished() > 0 { "†" } else { "" };
            (self.name_of(own.first()) + mark, self.look(own.first()), own.mean_rank)
        };
        let ranking = Ranking {
            title: self
                .x_axis(&format!("Mean rank by {}", self.words.noun(self.request.measure())))
                .title,
            names: standings.iter().map(name).collect(),
            critical,
        };
        let over =
            if points > 1 { format!("{} of ", self.words.points(points)) } else { String::new() };
        let mut about = format!(
            "Over {over}{}. A bar joins ranks that Nemenyi's test at {ALPHA} cannot tell apart (CD {critical:.2}, N = {blocks}).",
            self.runs()
        );
        if standings.len() < everyone.len() {
            about += " Those that do not run everywhere are left out.";
        }
        Some(self.figure(
            ranking.draw(&self.page(Vec::new(), &about, "†\u{a0}Incomplete runs rank last.")),
            data,
        ))
    }
}

fn ratio_header(further: &[&str]) -> Plotted {
    let names = ["policy", "predictor"].iter().chain(further).map(|&name| name.to_owned());
    vec![names.chain(estimate_columns("ratio")).chain(["not_complete".to_owned()]).collect()]
}

fn ratio_row(standing: &Standing, further: &[&String], ratio: Option<Estimate>) -> Vec<String> {
    let cell = &standing.first().cell;
    let names = [&cell.policy, &cell.predictor].into_iter().chain(further.iter().copied()).cloned();
    names.chain(estimate_fields(ratio)).chain([standing.unfinished().to_string()]).collect()
}
