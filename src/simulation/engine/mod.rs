//! The simulation: a world, a policy and a predictor in; what happened out.

mod attempts;
mod bound;
mod end_queue;
mod ending;
mod fluid;
mod ledger;
mod passes;
mod prefetch;
mod rehearsal;
mod watched;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) use bound::lower_bound;
pub(crate) use ledger::{Outcome, PERCENTILES, Total};
pub(crate) use passes::Reschedule;
pub(crate) use rehearsal::{Turn, rehearse};
pub(crate) use watched::simulate_watched;
pub(crate) use world::{OnFailure, Recovery, Rules, World};

use self::attempts::Attempts;
pub(crate) use self::ending::Ending;
use self::ending::StallWatch;
use self::passes::Passes;
use crate::base::units::{MachineId, TaskId, Time};
use crate::inputs::trace::Timeline;
use crate::learning::predictors::PredictorMaker;
use crate::simulation::model::{Every, Plan, Requests, View};
use crate::simulation::policies::{Copier, Policy};

struct Engine<'a> {
    world: &'a World,
    rules: &'a Rules,
    view: View,
    timeline: Timeline<'a>,
    attempts: Attempts<'a>,
    passes: Passes,
    watch: StallWatch,
    copier: Option<Copier>,
    next_sample: Time,
    requests: Requests,
    started: Vec<MachineId>,
}

/// Runs the world to its end. A policy that panics ends only this run.
pub(crate) fn simulate(
    world: &World,
    rules: &Rules,
    policy: &mut dyn Policy,
    predictor: Option<&PredictorMaker>,
) -> Outcome {
    let mut engine = Engine::new(world, rules, predictor);
    engine.replay_history();
    let ending = catch_unwind(AssertUnwindSafe(|| engine.run(policy))).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Ending::Fault(format!("it panicked: {}", text.unwrap_or("no message")))
    });
    engine.attempts.close(&engine.view, ending)
}

impl<'a> Engine<'a> {
    fn new(world: &'a World, rules: &'a Rules, predictor: Option<&PredictorMaker>) -> Self {
        let checkpoints = rules.recovery.checkpoint;
        let learns = predictor.is_some()
            || checkpoints.is_some_and(|checkpoints| checkpoints.every == Every::Daly);
        let from =
            if learns { rules.sampling.first_sample(world.availability.start) } else { Time::ZERO };
        let next_sample = if predictor.is_some() { from } else { Time::NEVER };
        let forecasts =
            predictor.map(|predictor| predictor.forecasts(&world.availability, rules.sampling));
        Self {
            world,
            rules,
            view: View::new(
                from,
                world.run_times.clone(),
                forecasts,
                checkpoints,
                world.seed.of("policy").as_number(),
            ),
            timeline: Timeline::new(&world.availability, from),
            attempts: Attempts::new(world, rules),
            passes: Passes::new(rules.reschedule),
            watch: StallWatch::default(),
            copier: rules.recovery.copies.map(Copier::new),
            next_sample,
            requests: Requests::default(),
            started: Vec::new(),
        }
    }

    fn replay_history(&mut self) {
        while let now = self.timeline.next_time().min(self.next_sample)
            && now < Time::ZERO
        {
            self.view.advance_to(now);
            self.change_machines();
            self.sample();
        }
    }

    fn run(&mut self, policy: &mut dyn Policy) -> Ending {
        let stop = self.world.availability.stop().unwrap_or(Time::NEVER).min(Time::LIMIT);
        let (mut now, mut next_end) = (Time::ZERO, Time::NEVER);
        loop {
            self.view.advance_to(now);
            if next_end == now {
                self.prefetch_for_ends();
                if self.attempts.complete_due(&mut self.view) {
                    self.passes.surprise();
                }
            }
            if self.attempts.open_tasks() == 0 {
                return Ending::Settled;
            }
            if now == stop {
                return self.stopped();
            }
            self.change_machines();
            self.admit_arrivals();
            self.sample();
            if self.attempts.open_tasks() == 0 {
                return Ending::Settled;
            }
            if let Some(ending) = self.decide(policy).or_else(|| self.hopeless()) {
                return ending;
            }
            next_end = self.attempts.next_end();
            // Samples alone change nothing, so they keep no run alive.
            let next = next_end
                .min(self.timeline.next_time())
                .min(self.next_arrival())
                .min(self.passes.next_time(&self.view));
            if next == Time::NEVER && (self.view.up_count() > 0 || stop == Time::LIMIT) {
                return self.stalled();
            }
            now = next.min(self.next_sample).min(stop);
        }
    }

    fn change_machines(&mut self) {
        while let Some(change) = self.timeline.pop(self.view.now()) {
            self.prefetch_for_changes();
            let has_attempt = self.view.is_busy(change.machine);
            if change.up {
                self.view.come_up(change.machine);
                if has_attempt {
                    self.attempts.resume(&mut self.view, change.machine);
                }
            } else {
                if has_attempt {
                    self.attempts.interrupt(&mut self.view, change.machine);
                }
                self.view.go_down(change.machine);
            }
            self.surprise();
        }
    }

    fn next_arrival(&self) -> Time {
        self.world.workload.tasks.get(self.view.arrived()).map_or(Time::NEVER, |task| task.arrival)
    }

    fn admit_arrivals(&mut self) {
        while self.next_arrival() == self.view.now() {
            self.prefetch_for_arrivals();
            let task = TaskId::new(self.view.arrived());
            self.attempts.arrive(&self.view);
            self.view.arrive(
                self.world.estimated_demand(task),
                self.world.workload.bytes.get(task.index()).copied().unwrap_or(0.0),
            );
            self.surprise();
        }
    }

    fn sample(&mut self) {
        if self.next_sample == self.view.now() {
            self.view.take_sample();
            self.next_sample += self.rules.sampling.step;
            self.surprise();
        }
    }

    fn surprise(&mut self) {
        if self.view.now() >= Time::ZERO {
            self.passes.surprise();
        }
    }

    fn decide(&mut self, policy: &mut dyn Policy) -> Option<Ending> {
        let is_pass = self.passes.begin_decision(&self.view);
        self.view.begin_decision(is_pass);
        let mut plan = Plan::new(&mut self.view, &mut self.requests);
        policy.decide(&mut plan);
        if let Some(copier) = &mut self.copier {
            copier.decide(&mut plan);
        }
        if let Some(fault) = self.requests.fault.take() {
            return Some(Ending::Fault(fault));
        }
        if let Some(choice) = self.requests.choice.take() {
            self.attempts.ledger.record_choice(self.view.now(), choice);
        }
        self.view.end_decision(&mut self.started);
        self.passes.take_requests(&self.view, &mut self.requests);
        for &machine in &self.started {
            self.attempts.begin(&mut self.view, machine);
        }
        None
    }
}
