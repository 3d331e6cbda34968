//! Figures with a curve or a point for each policy and predictor.

use super::Figure;
use super::scene::{LEFT_OUT, Scene};
use crate::base::error::Result;
use crate::base::output::number;
use crate::experiments::measure::Measure;
use crate::experiments::runs::{Series, least_of};
use crate::presentation::chart::{Curve, Joint, Lines, Spot, Swatch};
use crate::presentation::report::{Scale, estimate_columns, estimate_fields};
use crate::simulation::engine::PERCENTILES;
use crate::simulation::engine::Status;

/// The points of a distribution that are drawn.
const RESOLUTION: usize = 200;
/// A note names no more curves than this.
const MOST_NAMED: usize = 6;
/// More curves than this are drawn in panels.
const MOST_TOGETHER: usize = 8;
const SHOWN_PERCENT: f64 = 99.0;

impl<'a> Scene<'a> {
    pub(super) fn trade_off(&self) -> Figure {
        let measures = [Measure::WastedTime, self.request.measure()];
        let scales = measures.map(|measure| self.scale(measure));
        let curve = |series: &&Series| {
            let [x, y] = [0, 1].map(|axis| {
                series
                    .mean(measures[axis])
                    .map(|mean| mean.map(|value| value / scales[axis].divisor))
            });
            Curve {
                look: self.look(series),
                spots: x
                    .zip(y)
                    .map(|(x, y)| Spot { x, y, flagged: series.unfinished() > 0 })
                    .into_iter()
                    .collect(),
            }
        };
        let lines = Lines {
            x: self.x_axis(&scales[0].title).including(0.0),
            y: self.y_axis(&scales[1].title),
            joint: Joint::None,
            guide: Vec::new(),
            curves: self.series.iter().map(curve).collect(),
        };
        let columns = measures.map(|measure| estimate_columns(measure.column())).concat();
        let data = self.plotted(
            &columns,
            self.series.iter().map(|&series| {
                (
                    series,
                    measures.into_iter().flat_map(|measure| estimate_fields(series.mean(measure))),
                )
            }),
        );
        self.figure(
            lines.draw(&self.page(self.legend(Swatch::Marker), &self.of_runs("Means"), LEFT_OUT)),
            data,
        )
    }

    /// Dolan and Moré's: the share of replications in which a policy is within a factor of the best shown.
    pub(super) fn profile(&self) -> Figure {
        let measure = self.request.measure();
        let values: Vec<Vec<f64>> =
            self.series.iter().map(|series| series.ranked(measure)).collect();
        let least = least_of(&values);
        let factors = |own: &Vec<f64>| {
            let mut factors: Vec<f64> = own
                .iter()
                .zip(&least)
                .map(|(&own, &least)| if own == 0.0 { 1.0 } else { own / least })
                .filter(|factor| factor.is_finite())
                .collect();
            factors.sort_by(f64::total_cmp);
            factors
        };
        let factors: Vec<Vec<f64>> = values.iter().map(factors).collect();
        let greatest = factors.iter().flatten().copied().fold(1.01, f64::max);
        let steps = |own: &Vec<f64>| {
            let mut places: Vec<f64> = [1.0]
                .into_iter()
                .chain(own.iter().copied().step_by(own.len() / RESOLUTION + 1))
                .chain([greatest])
                .collect();
            places.dedup();
            places
                .into_iter()
                .map(|factor| {
                    (
                        factor,
                        100.0 * own.partition_point(|&other| other <= factor) as f64
                            / least.len() as f64,
                    )
                })
                .collect()
        };
        let axes = [
            self.x_axis(&format!("{} as a multiple of the best", self.words.title(measure)))
                .tight(),
            self.y_axis("Replications (%)"),
        ];
        let about = format!("Performance profiles of {} replications.", least.len());
        self.shares(
            axes,
            Joint::Steps,
            factors.iter().map(steps).collect(),
            ("factor", 1.0),
            [&about, "Incomplete runs are within no factor"],
        )
    }

    /// All tasks of the complete runs together, from each run's percentiles.
    pub(super) fn flow(&self) -> Result<Figure> {
        let complete = |series: &Series| {
            (0..series.runs.len())
                .filter(|&run| series.runs[run].status == Status::Complete)
                .map(|run| series.cell.run_id(run))
                .collect::<Vec<_>>()
        };
        let wanted: std::collections::HashSet<String> =
            self.series.iter().flat_map(|series| complete(series)).collect();
        let flows = self.results.flows(|run| wanted.contains(run))?;
        let pooled = |series: &&Series| {
            let runs: Vec<&[f64; PERCENTILES.len()]> =
                complete(series).iter().filter_map(|run| flows.get(run)).collect();
            let mut times: Vec<f64> = runs.iter().copied().flatten().copied().collect();
            times.sort_by(f64::total_cmp);
            let share = |time: f64| {
                runs.iter().map(|run| share_below(run, time)).sum::<f64>() / runs.len() as f64
            };
            let sampled = times.iter().step_by(times.len() / RESOLUTION + 1).chain(times.last());
            times
                .first()
                .map(|&least| (least, 0.0))
                .into_iter()
                .chain(sampled.map(|&time| (time, share(time))))
                .collect::<Vec<_>>()
        };
        let mut curves: Vec<Vec<(f64, f64)>> = self.series.iter().map(pooled).collect();
        // The slowest task in a hundred would take most of the axis.
        let reach = curves
            .iter()
            .filter_map(|curve| curve.iter().find(|point| point.1 >= SHOWN_PERCENT))
            .fold(0.0, |reach, point| point.0.max(reach));
        curves.iter_mut().for_each(|curve| curve.retain(|point| point.0 <= reach));
        let scale = Scale::new("Flow time", true, reach);
        let axes = [self.x_axis(&scale.title).including(0.0), self.y_axis("Tasks completed (%)")];
        let about =
            format!("From arrival to completion, over {}, up to the 99th percentile.", self.runs());
        Ok(self.shares(
            axes,
            Joint::Straight,
            curves,
            ("flow_s", scale.divisor),
            [&about, "Incomplete runs are left out"],
        ))
    }

    /// A rising curve of percentages for each series.
    fn shares(
        &self,
        [x, y]: [crate::presentation::chart::AxisSpec; 2],
        joint: Joint,
        points: Vec<Vec<(f64, f64)>>,
        (column, divisor): (&str, f64),
        [about, unfinished]: [&str; 2],
    ) -> Figure {
        let all = || self.series.iter().zip(&points);
        let curves = all()
            .map(|(series, points)| Curve {
                look: self.look(series),
                spots: points.iter().map(|&(x, y)| Spot::at(x / divisor, y)).collect(),
            })
            .collect();
        let data = self.plotted(
            &[column, "percent"],
            all().flat_map(|(&series, points)| {
                points.iter().map(move |&(x, y)| (series, [x, y].map(number)))
            }),
        );
        let mut lines =
            Lines { x, y: y.including(0.0).including(100.0), joint, guide: Vec::new(), curves };
        let concerned = self.series.iter().filter(|series| series.unfinished() > 0);
        let concerned: Vec<String> = concerned
            .map(|series| format!("{} of {}", series.unfinished(), self.name_of(series)))
            .collect();
        let unfinished = match concerned.len() {
            count if count > MOST_NAMED => format!("{unfinished}, in {count} of the curves."),
            _ => format!("{unfinished}: {}.", concerned.join(", ")),
        };
        if self.series.len() <= MOST_TOGETHER {
            return self.figure(
                lines.draw(&self.page(self.legend(Swatch::MarkedLine), about, &unfinished)),
                data,
            );
        }
        let mut about = about.to_owned();
        if let Some((series, points)) =
            all().find(|(own, _)| std::ptr::eq(**own, self.results.baseline(own.point)))
        {
            lines.guide = points.iter().map(|&(x, y)| (x / divisor, y)).collect();
            about += &format!(" Dotted black: {}.", self.name_of(series));
        }
        let policies = self.series.chunk_by(|a, b| a.cell.policy == b.cell.policy);
        let panels: Vec<_> =
            policies.map(|own| (self.label(&own[0].cell.policy), own.len())).collect();
        let page = self.page(self.predictor_keys(Swatch::MarkedLine), &about, &unfinished);
        self.figure(lines.draw_in_panels(&page, &panels), data)
    }
}

/// The percentage of a run's tasks whose flow time is at most `time`.
fn share_below(times: &[f64; PERCENTILES.len()], time: f64) -> f64 {
    match times.partition_point(|&other| other <= time) {
        0 => 0.0,
        above if above == times.len() => 100.0,
        above => {
            let [low, high] = [above - 1, above].map(|index| f64::from(PERCENTILES[index]));
            low + (high - low) * (time - times[above - 1]) / (times[above] - times[above - 1])
        }
    }
}
