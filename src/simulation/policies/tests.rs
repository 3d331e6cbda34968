//! The fast searches against the literal heuristics, on batches large enough to use them, with forecasts and checkpoints.

use std::cmp::Reverse;
use std::sync::Arc;

use super::*;
use crate::base::checked::{NonNegative, Period, Positive, Variation};
use crate::base::distribution::{Distribution, Shape};
use crate::base::rng::Seed;
use crate::inputs::platform::Speeds;
use crate::inputs::trace::{Availability, Model, Source};
use crate::inputs::workload::{Arrivals, Consistency, EtcModel, Generator};
use crate::learning::predictors::{Jaccard, JaccardSurvival, PredictorMaker, Sampling, Ties};
use crate::simulation::engine::{Recovery, Reschedule, Rules, World, simulate};
use crate::simulation::model::{Checkpoints, Every, Offer, RunTimes};

/// Prices every task on every machine at every step.
struct Literal(&'static str);

impl Policy for Literal {
    fn decide(&mut self, plan: &mut Plan) {
        let mut tasks = if self.0 == "mct" { oldest_pending(plan) } else { batch(plan) };
        for step in (plan.up_count()..).take(tasks.len()) {
            let rank = |&task: &TaskId| {
                let mut offers: Vec<Offer> = plan
                    .up_machines()
                    .map(|machine| Offer::new(plan.completion(task, machine), machine))
                    .collect();
                offers.sort_unstable();
                let least = offers[0].completion;
                let urgency = match (self.0, step % 2) {
                    ("max-min", _) | ("rasa", 0) => least,
                    ("min-min" | "rasa", _) => Time::ZERO - least,
                    ("sufferage", _) => {
                        offers.get(1).map_or(Time::ZERO, |second| second.completion - least)
                    }
                    _ => Time::ZERO,
                };
                (urgency, Reverse(task), offers[0].machine)
            };
            let (_, Reverse(task), machine) = tasks.iter().map(rank).max().unwrap();
            tasks.retain(|&other| other != task);
            plan.assign(task, machine);
        }
    }
}

fn world(case: usize) -> World {
    let (seed, machines, tasks) = (Seed::new(case as u64), [45, 90, 20][case % 3], 110);
    let rows: Vec<u32> = (0..machines).collect();
    let speeds = match case % 4 {
        0 => Speeds::Drawn(Distribution::Fixed(Positive(1.0))),
        1 => Speeds::Among([0.7, 1.0, 3.0].into()),
        _ => Speeds::Heterogeneity(3.0),
    };
    let work = Distribution::Drawn(Shape::Lognormal {
        median: Time::HOUR.times(3),
        sigma: NonNegative(0.7),
    });
    let mut workload =
        Generator { tasks, work, size: None, arrivals: Arrivals::AtOnce }.generate(seed);
    // Twins, and works that differ by less than run times can.
    for (number, task) in workload.tasks.iter_mut().enumerate().filter(|_| case % 5 < 2) {
        task.work =
            task.work.ceil_to(Time::HOUR) + Time::from_micros((number % 3 * (case % 5)) as i64);
    }
    let model = EtcModel::Cvb {
        mean: Period(Time::HOUR),
        task: Variation(0.5),
        machine: Variation(0.5),
        consistency: Consistency::SemiConsistent,
    };
    let matrix = (case % 11 > 8).then(|| Arc::new(model.generate(tasks, rows.len(), seed)));
    World {
        run_times: RunTimes { speeds: speeds.of(seed, &rows).into(), matrix },
        availability: Availability {
            source: Source::Endless(Model::Microsoft, seed),
            rows: rows.into_iter().map(Some).collect(),
            start: Time::HOUR.times(350 + 5 * case as i64),
        },
        workload: Arc::new(workload),
        estimate_error: if case % 5 == 4 { 0.4 } else { 0.0 },
        seed,
    }
}

#[test]
fn the_fast_searches_give_the_literal_schedules() {
    let jaccard = PredictorMaker::new(
        || Jaccard { window: 3, ties: Ties::Majority },
        || JaccardSurvival::new(12, 10.0, 5.0),
    );
    let checkpoints = Checkpoints {
        every: Every::Fixed(Time::MINUTE.times(40)),
        cost: Time::MINUTE,
        restore: Time::MINUTE.times(5),
    };
    for case in 0..42 {
        let recovery =
            Recovery { checkpoint: (case % 7 < 2).then_some(checkpoints), ..Recovery::default() };
        let rules = Rules {
            reschedule: Reschedule::Every(Time::HOUR),
            sampling: Sampling { step: Time::HOUR, samples: 336 },
            recovery,
            keeps_schedule: true,
        };
        let (world, predictor) = (
            world(case),
            [None, Some(jaccard.clone()), Some(jaccard.clone()), Some(PredictorMaker::oracle())]
                [case / 2 % 4]
                .clone(),
        );
        let starts = |policy: &mut dyn Policy| {
            let outcome = simulate(&world, &rules, policy, predictor.as_ref());
            assert_eq!(outcome.completed, 110, "case {case}: {:?}", outcome.ending);
            outcome
                .schedule
                .iter()
                .map(|stint| (stint.start, stint.machine, stint.task))
                .collect::<Vec<_>>()
        };
        let policies: [(_, &mut dyn Policy); 5] = [
            ("min-min", &mut MinMin),
            ("max-min", &mut MaxMin),
            ("rasa", &mut Rasa),
            ("sufferage", &mut Sufferage),
            ("mct", &mut Immediate::Mct),
        ];
        for (name, fast) in policies {
            assert!(starts(fast) == starts(&mut Literal(name)), "case {case}, {name}");
        }
    }
}
