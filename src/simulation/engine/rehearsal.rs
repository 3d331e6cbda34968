//! Plays a policy forward on what is known: estimates come true, and nothing arrives or fails.

use super::end_queue::EndQueue;
use super::passes::{Passes, Reschedule};
use crate::base::units::{TaskId, Time};
use crate::simulation::model::{Plan, Requests, View};
use crate::simulation::policies::Policy;

/// A task's part in a rehearsal: how long from now it starts, and how long it then takes.
pub(crate) struct Turn {
    pub(crate) task: TaskId,
    pub(crate) wait: Time,
    pub(crate) length: Time,
}

/// What the policy would make of the tasks in view, or `None` if it would fail.
/// With a predictor, each task counts at its expected completion, so that a plan pays for its risks.
///
/// It is given the view and not the world, so it cannot know the future.
pub(crate) fn rehearse(
    view: &View,
    policy: &mut dyn Policy,
    reschedule: Reschedule,
) -> Option<Vec<Turn>> {
    let (origin, mut trial) = (view.now(), view.fork());
    let (mut passes, mut requests, mut started) =
        (Passes::new(reschedule), Requests::default(), Vec::new());
    let (mut ends, mut turns) = (EndQueue::default(), Vec::new());
    for machine in view.up_machines() {
        let Some(running) = view.running(machine) else { continue };
        let rest = view.rest_of_running(machine);
        trial.expect_end(machine, origin + rest);
        ends.push(origin + rest, machine);
        turns.push(Turn { task: running.task, wait: Time::ZERO, length: rest });
    }
    let mut is_pass = view.is_pass();
    loop {
        trial.begin_decision(is_pass);
        policy.decide(&mut Plan::new(&mut trial, &mut requests));
        if requests.fault.is_some() {
            return None;
        }
        trial.end_decision(&mut started);
        passes.take_requests(&trial, &mut requests);
        for &machine in &started {
            let running = trial.running(machine)?;
            ends.push(running.expected_end, machine);
            if trial.running_on(running.task).next() == Some(machine) {
                let (task, wait) = (running.task, trial.now() - origin);
                let length = view.completion_after(task, machine, wait) - wait;
                turns.push(Turn { task, wait, length });
            }
        }
        if trial.pending_count() + trial.queued_count() == 0 {
            return Some(turns);
        }
        let now = ends.first()?.0.min(passes.next_time(&trial));
        trial.advance_to(now);
        while let Some((end, machine)) = ends.first()
            && end == now
        {
            ends.pop();
            trial.vacate(machine);
        }
        is_pass = passes.begin_decision(&trial);
    }
}
