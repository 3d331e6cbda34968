//! Pictures, made from stored results alone.

mod prediction;
mod selection;

use std::path::Path;

pub(crate) use prediction::of_prediction;
pub(crate) use selection::of_selection;

use rayon::prelude::*;

use crate::chart::{AxisSpec, Format, Key, Look, Mark, Page, Picture, Row, RowItem, Rows, Swatch};
use crate::error::{Error, Result};
use crate::experiment::{Measure, Results, Series};
use crate::output;
use crate::report::Scale;

pub(crate) struct Figure {
    pub(crate) name: String,
    picture: Picture,
    /// The plotted numbers, under a header.
    data: Vec<Vec<String>>,
}

pub(crate) fn write_all(figures: &[Figure], folder: &Path) -> Result<()> {
    figures.par_iter().try_for_each(|figure| {
        output::write_csv(
            &folder.join("figures").join(format!("{}.csv", figure.name)),
            &figure.data[0],
            &figure.data[1..],
        )?;
        Format::ALL.into_iter().try_for_each(|format| {
            let path =
                folder.join("figures").join(format!("{}.{}", figure.name, format.extension()));
            output::write(&path, figure.picture.encode(format).map_err(Error::Failed)?)
        })
    })
}

pub(crate) fn of_results(results: &Results) -> Vec<Figure> {
    let first = results.by_point().next().unwrap_or_default();
    [("makespan", Measure::Makespan), ("failures", Measure::Failures)]
        .map(|(name, measure)| Figure {
            name: name.to_owned(),
            picture: bars(results, first, measure),
            data: vec![vec!["a".into()]],
        })
        .into()
}

fn bars(results: &Results, series: &[Series], measure: Measure) -> Picture {
    let (scale, point) = (Scale::of(measure, series), &results.manifest.points[0]);
    let policies: Vec<&[Series]> = series.chunk_by(|a, b| a.cell.policy == b.cell.policy).collect();
    let row = |(slot, group): (usize, &&[Series])| {
        let item = |(number, series): (usize, &Series)| RowItem {
            look: Look::nth(slot).hatched(number),
            mark: series
                .mean(measure)
                .map_or(Mark::None, |mean| Mark::Bar(mean.map(|value| value / scale.divisor))),
            remark: if series.unfinished() > 0 {
                format!("†{}", series.unfinished())
            } else {
                String::new()
            },
        };
        Row {
            label: group[0].cell.policy.clone(),
            items: group.iter().enumerate().map(item).collect(),
        }
    };
    let key = |(number, series): (usize, &Series)| Key {
        label: series.cell.predictor.clone(),
        look: Look::neutral().hatched(number),
        swatch: Swatch::Fill,
    };
    let page = Page {
        legend: policies[0].iter().enumerate().map(key).collect(),
        note: format!("Means of {} runs, 95% intervals; {}.", point.replications, point.trace),
        ..Page::default()
    };
    Rows {
        axis: AxisSpec::new(&scale.title),
        title: String::new(),
        reference: None,
        rows: policies.iter().enumerate().map(row).collect(),
    }
    .draw(&page)
}

/// A dot for each label, with a dashed line at `reference`.
fn dots(
    name: &str,
    page: &Page,
    axis: AxisSpec,
    values: Vec<(String, Option<crate::stats::Estimate>)>,
    reference: Option<f64>,
) -> Figure {
    let mut data = vec![["name", &axis.title, "low", "high"].map(str::to_owned).to_vec()];
    data.extend(values.iter().map(|(label, value)| {
        [label.clone()].into_iter().chain(crate::report::estimate_fields(*value)).collect()
    }));
    let row = |(slot, (label, value)): (usize, (String, Option<_>))| Row {
        label,
        items: vec![RowItem {
            look: Look::nth(slot),
            mark: value.map_or(Mark::None, Mark::Dot),
            remark: String::new(),
        }],
    };
    let picture = Rows {
        axis,
        title: String::new(),
        reference,
        rows: values.into_iter().enumerate().map(row).collect(),
    }
    .draw(page);
    Figure { name: name.to_owned(), picture, data }
}
