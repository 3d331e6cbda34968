//! Runs a policy that was compiled in from outside, and gives it up if a decision hangs.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{Ending, Outcome, Rules, World, simulate};
use crate::base::units::Time;
use crate::learning::predictors::PredictorMaker;
use crate::simulation::model::Plan;
use crate::simulation::policies::{Policy, PolicyMaker};

const GLANCE: Duration = Duration::from_millis(50);

/// When the decision under way began, by the clock and in the run.
type Deciding = Arc<Mutex<Option<(Instant, Time)>>>;

struct Timed {
    make: PolicyMaker,
    policy: Option<Box<dyn Policy>>,
    deciding: Deciding,
}

impl Policy for Timed {
    fn decide(&mut self, plan: &mut Plan) {
        let note = |state| *self.deciding.lock().expect("no holder panics") = state;
        note(Some((Instant::now(), plan.now())));
        // Made here, so that a constructor that panics or hangs is caught as well.
        self.policy.get_or_insert_with(|| (self.make)()).decide(plan);
        note(None);
    }
}

/// A thread cannot be killed, so one that hangs is left behind until the program ends.
pub(crate) fn simulate_watched(
    world: &Arc<World>,
    rules: &Rules,
    make: &PolicyMaker,
    predictor: Option<&PredictorMaker>,
    timeout: Time,
) -> Outcome {
    let (deciding, (sender, receiver)) = (Deciding::default(), mpsc::channel());
    let (own_world, rules, make, predictor, shared) =
        (world.clone(), rules.clone(), make.clone(), predictor.cloned(), deciding.clone());
    std::thread::spawn(move || {
        let mut policy = Timed { make, policy: None, deciding: shared };
        let _ = sender.send(simulate(&own_world, &rules, &mut policy, predictor.as_ref()));
    });
    loop {
        let reply = receiver.recv_timeout(GLANCE);
        let (cause, end) = match (reply, *deciding.lock().expect("no holder panics")) {
            (Ok(outcome), _) => return outcome,
            (Err(RecvTimeoutError::Disconnected), _) => ("its thread died".to_owned(), Time::ZERO),
            (_, Some((began, now))) if began.elapsed().as_secs_f64() > timeout.as_secs() => {
                (crate::simulation::policies::overdue(timeout), now)
            }
            _ => continue,
        };
        return Outcome {
            ending: Ending::Fault(cause),
            end,
            unfinished: world.workload.tasks.len(),
            ..Outcome::default()
        };
    }
}
