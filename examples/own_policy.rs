//! A policy of your own, with the whole command line:
//!
//!     cargo run --release --example own_policy -- run examples/own_policy.toml

use std::cmp::Reverse;
use std::process::ExitCode;

use idlegrid::{Plan, Policy, Program};

/// Longest task first, to the machine that completes it soonest among those likely to outlast it.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
struct Cautious {
    least_survival: f64,
}

impl Policy for Cautious {
    fn decide(&mut self, plan: &mut Plan) {
        if plan.is_pass() {
            plan.take_back_queued();
        }
        let mut tasks: Vec<_> = plan.pending().collect();
        tasks.sort_by_key(|&task| (Reverse(plan.work(task)), task));
        for task in tasks {
            let best = plan.up_machines().min_by_key(|&machine| {
                let start = plan.now() + plan.ready(machine);
                let survival = plan.survival(machine, start, plan.estimate(task, machine));
                (survival < self.least_survival, plan.completion(task, machine))
            });
            if let Some(machine) = best {
                plan.assign(task, machine);
            }
        }
    }
}

fn main() -> ExitCode {
    Program::new().policy_with("cautious", Cautious::clone).main()
}
