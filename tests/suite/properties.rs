//! What holds for every policy and predictor, on seeded random worlds.

use rand::RngExt;

use crate::checker::{Allowed, Checkpoints, attempts, check};
use crate::support::{CLASSIFIERS, Lab, POLICIES, PREDICTORS, Row, pick};
use crate::worlds::{Matrix, SECOND, World, stream};

/// The selector trains on cases of hours, so it is tried on worlds slowed down to match.
const SCALE: i64 = 1200;

const RECOVERIES: [&str; 9] = [
    "",
    "on_failure = 'suspend'",
    "on_failure = 'abandon'",
    "max_attempts = 2",
    "checkpoint = { every = 4, cost = 1, restore = 2 }",
    "checkpoint = { every = 'daly', cost = 0.5 }\ncopies.when = 'at-risk'",
    "copies = { when = 'tail', max = 3 }",
    "on_failure = 'suspend'\ncheckpoint = { every = 5, cost = 1 }\ncopies.when = 'tail'",
    "max_attempts = 3\ncopies = { when = 'at-risk', risk = 0.05 }",
];

/// Those of `RECOVERIES[number]`.
fn checkpoints(number: usize) -> Option<Checkpoints> {
    match number {
        4 => Some(Checkpoints { every: Some(4 * SECOND), cost: SECOND, restore: 2 * SECOND }),
        5 => Some(Checkpoints { every: None, cost: SECOND / 2, restore: 0 }),
        7 => Some(Checkpoints { every: Some(5 * SECOND), cost: SECOND, restore: 0 }),
        _ => None,
    }
}

/// Every policy, with a share of the predictors and one way to recover. Over 117 seeds in a row, each meets each.
fn scenario(world: &World, lab: &Lab, seed: u64, more_predictors: &[&str]) -> String {
    let predictors = [&[PREDICTORS[seed as usize % PREDICTORS.len()]], more_predictors].concat();
    let recovery = RECOVERIES[seed as usize % RECOVERIES.len()];
    format!(
        "{}policies = [{POLICIES}]\n[prediction]\npredictors = {predictors:?}\nstep = 4\nhistory = 120\n[recovery]\n{recovery}",
        world.write(lab)
    )
}

#[test]
fn the_lists_of_these_tests_are_whole() {
    let listed = Lab::new().call("list --json").json();
    let names = |sort: &str| {
        listed[sort]
            .as_array()
            .unwrap()
            .iter()
            .map(|kind| kind["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let policies = format!("{POLICIES}, 'external', {CLASSIFIERS}").replace('\'', "");
    assert_eq!(names("policies").join(", "), policies);
    assert_eq!(names("predictors"), [&PREDICTORS[..], &["oracle"]].concat());
}

/// Runs and checks a world whose every second is made `SCALE` seconds long.
fn selector_runs(world: &World, lab: &Lab) -> Vec<(Row, Vec<Row>)> {
    let slow = World {
        up: world
            .up
            .iter()
            .map(|up| up.iter().map(|&(start, end)| (start * SCALE, end * SCALE)).collect())
            .collect(),
        tasks: world.tasks.iter().map(|&(arrival, work)| (arrival * SCALE, work * SCALE)).collect(),
        start: world.start * SCALE,
        end: world.end * SCALE,
        reschedule: world.reschedule.map(|seconds| seconds.max(1) * SCALE),
        matrix: world.matrix.clone().map(|Matrix { rows, burst, every }| Matrix {
            rows: rows.iter().map(|row| row.iter().map(|time| time * SCALE).collect()).collect(),
            burst,
            every: every * SCALE,
        }),
        ..world.clone()
    };
    let scenario = format!(
        "{}policies = [{CLASSIFIERS}]\n[prediction]\npredictors = ['none', 'jaccard']\nhistory = '2d'\n[selector]\ncases = 6\n",
        slow.write(lab)
    );
    let with_schedule = |run: Row| {
        let schedule = lab.schedule(&run);
        (run, schedule)
    };
    let runs: Vec<_> = lab.run(&scenario).into_iter().map(with_schedule).collect();
    for (run, schedule) in &runs {
        check(&slow, run, schedule, Allowed::default()).unwrap();
    }
    runs
}

/// Who started what where up to `time`, and how the attempts that were over by then ended.
fn past(schedule: &[Row], time: i64) -> Vec<String> {
    let begun = attempts(schedule).into_iter().filter(|attempt| attempt.start <= time * SECOND);
    begun
        .map(|a| {
            format!(
                "{} {} {} {:?}",
                a.task,
                a.machine,
                a.start,
                (a.end <= time * SECOND).then_some((a.end, a.outcome))
            )
        })
        .collect()
}

#[test]
fn an_independent_checker_accepts_every_schedule() {
    for seed in 0..117 {
        let (lab, world) = (Lab::new(), World::of_either_kind(seed));
        let scenario = scenario(&world, &lab, seed, &["oracle"][..usize::from(seed % 2 == 0)]);
        for run in lab.run(&scenario) {
            let allowed = Allowed {
                checkpoints: checkpoints(seed as usize % RECOVERIES.len()),
                copies: scenario.contains("copies") || run["policy"] == "wqr",
            };
            check(&world, &run, &lab.schedule(&run), allowed)
                .unwrap_or_else(|fault| panic!("seed {seed}, {}: {fault}", run["run"]));
        }
    }
}

#[test]
fn the_checker_rejects_tampered_schedules() {
    let (lab, world) = (Lab::new(), World { at_end: "wrap", ..World::random(3) });
    let run = lab.run(&world.write(&lab)).remove(0);
    let schedule = lab.schedule(&run);
    assert_eq!(check(&world, &run, &schedule, Allowed::default()), Ok(()));
    assert!(check(&world, &run, &schedule[1..], Allowed::default()).is_err());
    for (column, value) in [("end_s", "999"), ("start_s", "-1"), ("outcome", "cancelled")] {
        let mut tampered = schedule.clone();
        tampered[0].insert(column.to_owned(), value.to_owned());
        assert!(check(&world, &run, &tampered, Allowed::default()).is_err(), "{column}");
    }
}

#[test]
fn the_checker_rejects_durations_that_other_checkpoints_would_give() {
    let (lab, world) = (Lab::new(), World { at_end: "wrap", ..World::random(3) });
    let run = lab.run(&format!("{}[recovery]\n{}", world.write(&lab), RECOVERIES[4])).remove(0);
    let verdict = |checkpoints| {
        check(
            &world,
            &run,
            &lab.schedule(&run),
            Allowed { checkpoints: Some(checkpoints), copies: false },
        )
    };
    let right = checkpoints(4).unwrap();
    assert_eq!(verdict(right), Ok(()));
    assert!(verdict(Checkpoints { every: Some(3 * SECOND), ..right }).is_err());
    assert!(verdict(Checkpoints { cost: SECOND / 2, ..right }).is_err());
    assert!(verdict(Checkpoints { restore: SECOND, ..right }).is_err());
}

#[test]
fn changing_the_future_changes_no_earlier_decision() {
    let mut futures_differ = 0;
    for seed in 100..217 {
        let (world, time) = (World::of_either_kind(seed), stream(seed).random_range(0..50));
        let labs = [world.clone(), world.diverging_after(time, seed)].map(|world| {
            let lab = Lab::new();
            lab.run(&scenario(&world, &lab, seed, &[]));
            lab
        });
        for run in labs[0].rows("out/runs.csv") {
            let [a, b] = labs.each_ref().map(|lab| lab.schedule(&run));
            assert_eq!(past(&a, time), past(&b, time), "seed {seed}, {}", run["run"]);
            futures_differ += usize::from(a != b);
        }
    }
    assert!(futures_differ > 500);
}

#[test]
fn the_selector_keeps_the_rules_and_learns_nothing_from_the_future() {
    for seed in 200..212 {
        let (world, time) = (World::of_either_kind(seed), stream(seed).random_range(0..50));
        let (labs, worlds) =
            ([Lab::new(), Lab::new()], [world.clone(), world.diverging_after(time, seed)]);
        for (a, b) in
            selector_runs(&worlds[0], &labs[0]).iter().zip(selector_runs(&worlds[1], &labs[1]))
        {
            assert_eq!(past(&a.1, time * SCALE), past(&b.1, time * SCALE), "seed {seed}");
        }
    }
}

const DRAWN: &str = "
experiment.replications = 3
trace = { model = 'microsoft', machines = 40, sample = 12, start_spread = '1w' }
machines.heterogeneity = 4
workload = { tasks = 30, work = { lognormal = { median = '9h', sigma = 1 } }, arrivals = { poisson = '10m' }, estimate_error = 0.4 }
selector.cases = 8
";

#[test]
fn one_thread_and_two_give_the_same_bytes() {
    let lab = Lab::new();
    lab.write(
        "s.toml",
        format!("{DRAWN}scheduler.policies = [{POLICIES}, {CLASSIFIERS}]\nprediction = {{ predictors = {PREDICTORS:?}, history = '2d' }}\nfigures.formats = ['svg']").replace("'local-search'", "{ name = 'local-search', steps = 2000 }"),
    );
    lab.call("run s.toml --out one --jobs 1 --schedules --set experiment.replications=1").ok();
    lab.call("run s.toml --out two --jobs 2 --schedules --set experiment.replications=1").ok();
    for file in [
        "runs.csv",
        "summary.csv",
        "choices.csv",
        "schedules/ep-nnge_jaccard_0.csv",
        "figures/makespan.svg",
    ] {
        assert_eq!(lab.read(&format!("one/{file}")), lab.read(&format!("two/{file}")), "{file}");
    }
}

#[test]
fn every_policy_meets_the_same_world() {
    let alone = Lab::new().run(&format!(
        "{DRAWN}scheduler.policies = ['dmect']\nprediction.predictors = ['jaccard']"
    ));
    let among = Lab::new().run(&format!("{DRAWN}scheduler.policies = ['minql', 'dmect']\nprediction.predictors = ['none', 'jaccard']"));
    assert_eq!(alone, among[9..]);
    assert_eq!(
        pick(&among[0], "lower_bound_s trace_start_s"),
        pick(&among[9], "lower_bound_s trace_start_s")
    );
    assert_ne!(among[0]["trace_start_s"], among[1]["trace_start_s"]);
}
