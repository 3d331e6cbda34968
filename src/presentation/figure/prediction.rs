//! The figures of `idlegrid predict`.

use super::Figure;
use super::dots::dots;
use super::theme::Theme;
use crate::base::output::{number, slug};
use crate::base::stats::Estimate;
use crate::base::units::Time;
use crate::experiments::studies::{Accuracy, PredictionStudy, Scored};
use crate::presentation::chart::{AxisSpec, Curve, Joint, Key, Lines, Look, Page, Spot, Swatch};

/// A point of a calibration curve needs this many forecasts to be drawn.
const LEAST_FORECASTS: u64 = 30;

pub(crate) fn of_prediction(study: &PredictionStudy, theme: &Theme) -> Vec<Figure> {
    let style = &theme.style;
    let is_noted = style.notes || study.is_synthetic();
    let note = if is_noted {
        format!("{} machines of the {}.", study.machines, study.trace)
    } else {
        String::new()
    };
    let page = Page { note, title: Some(study.point.clone()), ..theme.page() };
    let looks: Vec<Look> = study
        .predictors
        .iter()
        .enumerate()
        .map(|(slot, own)| theme.look(&own.label, slot))
        .collect();
    let study = &study.relabelled(style);
    let curves = |name: &str, axes, guide, points: &dyn Fn(&Scored) -> Vec<(f64, f64)>| {
        curves(name, study, &page, &looks, axes, guide, points)
    };
    let baseline = &study.predictors[0];
    let by_predictor = |name: &str, title: &str, value: &dyn Fn(&Scored) -> Option<f64>| {
        let values = study
            .predictors
            .iter()
            .map(|scored| (scored.label.clone(), value(scored).map(Estimate::exact)))
            .collect();
        dots(
            name,
            &Page { note: format!("Dashed: {}. {}", baseline.label, page.note), ..page.clone() },
            AxisSpec::new(title),
            values,
            |slot| looks[slot],
            value(baseline),
        )
    };
    let mut figures =
        vec![by_predictor("accuracy", "Next sample predicted right (%)", &|scored| {
            scored.states.next().percent()
        })];
    if baseline.states.by_lookahead.len() > 1 {
        let (unit, symbol) =
            study.step.times(baseline.states.by_lookahead.len() as i64).suitable_unit();
        let by_lookahead = |name: &str, title: &str, value: fn(Accuracy) -> Option<f64>| {
            let spots = |scored: &Scored| {
                (1..)
                    .zip(&scored.states.by_lookahead)
                    .filter_map(|(ahead, &at)| {
                        Some((study.step.times(ahead).as_f64() / unit.as_f64(), value(at)?))
                    })
                    .collect()
            };
            curves(
                name,
                [
                    AxisSpec::new(format!("Lookahead ({symbol})")).including(0.0),
                    AxisSpec::new(title),
                ],
                Vec::new(),
                &spots,
            )
        };
        figures.extend([
            by_lookahead("lookahead", "Predicted right (%)", Accuracy::percent),
            by_lookahead("outage-recall", "Outages caught (%)", Accuracy::recall),
        ]);
    }
    if study.predictors.iter().any(|scored| !scored.by_window.is_empty()) {
        let x = AxisSpec {
            ticks: study
                .windows
                .iter()
                .map(|&window| (window as f64, window.to_string()))
                .collect(),
            ..AxisSpec::new("Window (samples)")
        };
        let spots = |scored: &Scored| {
            let score = |index: usize| {
                if std::ptr::eq(scored, baseline) {
                    Some(&scored.states)
                } else {
                    scored.by_window.get(index)
                }
            };
            study
                .windows
                .iter()
                .enumerate()
                .filter_map(|(index, &window)| {
                    Some((window as f64, score(index)?.next().percent()?))
                })
                .collect()
        };
        figures.push(curves(
            "windows",
            [x, AxisSpec::new("Predicted right (%)")],
            Vec::new(),
            &spots,
        ));
    }
    for (index, horizon) in study.horizons.iter().enumerate() {
        let (length, name) = (horizon.readable(), name_of(*horizon));
        figures.push(by_predictor(
            &format!("brier-{name}"),
            &format!("Brier score of surviving {length} (lower is better)"),
            &|scored| scored.survival[index].brier(),
        ));
        let axes =
            [format!("Forecast chance of surviving {length}"), "Share that survived".to_owned()]
                .map(|title| AxisSpec::new(title).including(0.0).including(1.0));
        let spots = |scored: &Scored| {
            scored.survival[index]
                .bins
                .iter()
                .filter(|bin| bin.0 >= LEAST_FORECASTS)
                .map(|&(count, sum, survived)| (sum / count as f64, survived as f64 / count as f64))
                .collect()
        };
        figures.push(curves(
            &format!("calibration-{name}"),
            axes,
            vec![(0.0, 0.0), (1.0, 1.0)],
            &spots,
        ));
    }
    figures
}

fn name_of(horizon: Time) -> String {
    if horizon.ceil_to(Time::HOUR) == horizon {
        format!("{}h", horizon.steps(Time::HOUR))
    } else {
        slug(&format!("{horizon}s"))
    }
}

/// A curve for each predictor that has any points.
fn curves(
    name: &str,
    study: &PredictionStudy,
    page: &Page,
    looks: &[Look],
    [x, y]: [AxisSpec; 2],
    guide: Vec<(f64, f64)>,
    points: impl Fn(&Scored) -> Vec<(f64, f64)>,
) -> Figure {
    let (mut legend, mut curves, mut data) = (
        Vec::new(),
        Vec::new(),
        vec![vec!["predictor".to_owned(), x.title.clone(), y.title.clone()]],
    );
    for (slot, scored) in study.predictors.iter().enumerate() {
        let points = points(scored);
        if !points.is_empty() {
            legend.push(Key {
                label: scored.label.clone(),
                look: looks[slot],
                swatch: Swatch::MarkedLine,
            });
            data.extend(
                points.iter().map(|&(x, y)| vec![scored.label.clone(), number(x), number(y)]),
            );
            curves.push(Curve {
                look: looks[slot],
                spots: points.into_iter().map(|(x, y)| Spot::at(x, y)).collect(),
            });
        }
    }
    Figure {
        name: name.to_owned(),
        picture: Lines { x, y, joint: Joint::Straight, guide, curves }
            .draw(&Page { legend, ..page.clone() }),
        data,
    }
}
