//! Steps a run by hand, and at its first decision tries out a future:
//!
//!     cargo run --release --example step_by_hand

use idlegrid::{Catalog, Error, Experiment, Future, Plan, Policy, Simulation, Source, Time};

const SCENARIO: &str = r#"
trace = { model = "microsoft", machines = 10 }
machines.heterogeneity = 2
workload = { tasks = 40, work = { uniform = ["2h", "12h"] } }
scheduler.policies = ["max-min"]
"#;

/// Each task goes to the machine that completes it soonest.
struct Soonest;

impl Policy for Soonest {
    fn decide(&mut self, plan: &mut Plan) {
        for task in plan.pending().collect::<Vec<_>>() {
            if let Some(offer) = plan.best_offer(task) {
                plan.assign(task, offer.machine);
            }
        }
    }
}

fn hours(time: Time) -> String {
    format!("{:.1} h", time.as_secs() / 3600.0)
}

/// What would it cost to lose a machine for good in an hour?
fn look_ahead(plan: &Plan) -> Result<(), Error> {
    let Some(machine) = plan.up_machines().next() else { return Ok(()) };
    let outage = Future::new().goes_down(machine, plan.now() + Time::from_secs(3600));
    for (name, future) in [("nothing fails", Future::new()), ("a machine is lost", outage)] {
        let outcome = Simulation::resume(plan, &future)?.run(&mut Soonest);
        println!("If {name}, the run ends at {}.", hours(outcome.end));
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut experiment = Experiment::new(Source::text(SCENARIO).load(&Catalog::new())?)?;
    let (mut simulation, mut max_min) = experiment.start("max-min_none_0")?;
    while let Some(mut plan) = simulation.next_decision() {
        if plan.now() == Time::ZERO {
            look_ahead(&plan)?;
        }
        if plan.is_pass() {
            println!("A pass at {}, with {} machines up.", hours(plan.now()), plan.up_count());
        }
        max_min.decide(&mut plan);
    }
    let outcome = simulation.finish();
    println!("Max-Min ends at {}, after {} failures.", hours(outcome.end), outcome.failures);
    Ok(())
}
