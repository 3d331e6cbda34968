//! What holds for every policy and predictor, on seeded random worlds.

use rand::RngExt;

use crate::checker::{Allowed, Checkpoints, attempts, check};
use crate::support::{CLASSIFIERS, Lab, POLICIES, PREDICTORS, Row, pick};
use crate::worlds::{SECOND, World, stream};

/// The selector trains on cases of hours, so it is tried on worlds slowed down to match.
const SCALE: i64 = 1200;

const FIXED: Checkpoints =
    Checkpoints { every: Some(4 * SECOND), cost: SECOND, restore: 2 * SECOND };
const DALY: Checkpoints = Checkpoints { every: None, cost: SECOND / 2, restore: 0 };
const NO_RESTORE: Checkpoints = Checkpoints { every: Some(5 * SECOND), cost: SECOND, restore: 0 };

/// The keys of `[recovery]` but for its checkpoints, those, and the copies that a task may have.
type Recovery = (&'static str, Option<Checkpoints>, usize);

const RECOVERIES: [Recovery; 17] = [
    ("", None, 0),
    ("on_failure = 'suspend'", None, 0),
    ("on_failure = 'abandon'", None, 0),
    ("max_attempts = 2", None, 0),
    ("", Some(FIXED), 0),
    ("copies.when = 'at-risk'", Some(DALY), 1),
    ("copies = { when = 'tail', max = 3 }", None, 2),
    ("on_failure = 'suspend'\ncopies.when = 'tail'", Some(NO_RESTORE), 1),
    ("max_attempts = 3\ncopies = { when = 'at-risk', risk = 0.05 }", None, 1),
    ("copies.when = 'tail-fastest'", Some(FIXED), 1),
    ("on_failure = 'suspend'\ncopies = { when = 'timeout', after = 7, max = 3 }", None, 2),
    ("on_failure = 'suspend'\nprogress = true\ncopies.when = 'late'", None, 1),
    ("speculation = true", None, 3),
    ("speculation = true\nprogress = true", Some(FIXED), 3),
    ("speculation = true\non_failure = 'suspend'", Some(NO_RESTORE), 3),
    ("speculation = { max = 2, thrift = 0, evict = false }\nmax_attempts = 3", Some(DALY), 1),
    ("speculation.max = 1\non_failure = 'suspend'", None, 0),
];

/// Over so many seeds in a row, each predictor meets each way to recover.
const PAIRS: u64 = (PREDICTORS.len() * RECOVERIES.len()) as u64;

/// Each way to recover five times, each time with another predictor.
const SOME: u64 = 5 * RECOVERIES.len() as u64;

fn table((keys, checkpoints, _): Recovery) -> String {
    let seconds = |micros| micros as f64 / SECOND as f64;
    let checkpoint = checkpoints.map_or(String::new(), |Checkpoints { every, cost, restore }| {
        let every = every.map_or("'daly'".to_owned(), |every| seconds(every).to_string());
        format!(
            "checkpoint = {{ every = {every}, cost = {}, restore = {} }}",
            seconds(cost),
            seconds(restore)
        )
    });
    format!("[recovery]\n{keys}\n{checkpoint}")
}

/// A seed's way to recover, its world, and how many times that has been slowed down.
fn drawn(seed: u64) -> (Recovery, World, i64) {
    let recovery = RECOVERIES[seed as usize % RECOVERIES.len()];
    // LATE leaves an attempt alone for a minute.
    (recovery, World::of_either_kind(seed), if recovery.0.contains("late") { 10 } else { 1 })
}

/// Every policy, with a share of the predictors.
fn scenario(world: &World, lab: &Lab, seed: u64, more_predictors: &[&str]) -> String {
    let predictors = [&[PREDICTORS[seed as usize % PREDICTORS.len()]], more_predictors].concat();
    let (recovery, _, scale) = drawn(seed);
    // Tasks of equal work are a job. Under a matrix each burst is.
    let jobs = if world.matrix.is_some() {
        ""
    } else {
        "workload.columns = { work = 'work', job = 'work' }\n"
    };
    format!(
        "{jobs}workload.deadline.uniform = [0, {}]\n{}policies = [{POLICIES}]\n[prediction]\npredictors = {predictors:?}\nstep = {}\nhistory = {}\n{}",
        90 * scale,
        world.write(lab),
        4 * scale,
        120 * scale,
        table(recovery).replace(
            "restore =",
            if world.has_shared_links && seed.is_multiple_of(2) {
                "size = 5, restore ="
            } else {
                "restore ="
            }
        )
    )
}

#[test]
fn the_lists_of_these_tests_are_whole() {
    let listed = Lab::in_memory().call("list --json").json();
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
fn selector_runs(world: &World, lab: &Lab, speculates: bool) -> Vec<(Row, Vec<Row>)> {
    let slow = world.slowed(SCALE);
    let scenario = format!(
        "{}policies = [{CLASSIFIERS}]\n[prediction]\npredictors = ['none', 'jaccard']\nhistory = '2d'\n[selector]\ncases = 6\nlearn_from = 'rehearsals'\n[recovery]\nspeculation = {speculates}",
        slow.write(lab)
    );
    let with_schedule = |run: Row| {
        let schedule = lab.schedule(&run);
        (run, schedule)
    };
    let runs: Vec<_> = lab.run(&scenario).into_iter().map(with_schedule).collect();
    for (run, schedule) in &runs {
        let allowed = Allowed {
            checkpoints: None,
            copies: 3 * usize::from(speculates),
            cancelling: speculates,
        };
        check(&slow, run, schedule, allowed).unwrap();
    }
    runs
}

/// Who started what where up to `time`, and how the attempts that were over by then ended.
pub(crate) fn past(schedule: &[Row], time: i64) -> Vec<String> {
    let begun = attempts(schedule).into_iter().filter(|attempt| attempt.start <= time * SECOND);
    begun
        .map(|a| {
            format!(
                "{} {}#{} {} {:?}",
                a.task,
                a.machine,
                a.core,
                a.start,
                (a.end <= time * SECOND).then_some((a.end, a.outcome))
            )
        })
        .collect()
}

#[test]
fn an_independent_checker_accepts_every_schedule() {
    check_every_schedule(PAIRS, |world, _| world);
}

#[test]
fn it_accepts_those_of_workflows_too() {
    check_every_schedule(SOME, |world, seed| world.joined(seed, seed % 3 == 0));
}

#[test]
fn and_those_under_shared_links() {
    check_every_schedule(SOME, sharing_links);
}

fn sharing_links(world: World, seed: u64) -> World {
    World {
        has_shared_links: true,
        ..if seed.is_multiple_of(3) { world.joined(seed, false) } else { world }
    }
}

#[test]
fn and_those_with_cores_or_load() {
    check_every_schedule(SOME, with_cores_or_load);
}

/// Each alone and both together, by themselves and with workflows, shared links or both of those.
fn with_cores_or_load(world: World, seed: u64) -> World {
    let world = match seed % 3 {
        0 => world.with_cores(seed),
        1 => world.under_load(seed),
        _ => world.with_cores(seed).under_load(seed),
    };
    let world = World { has_shared_links: seed % 7 < 2, ..world };
    if seed % 5 < 2 { world.joined(seed, false) } else { world }
}

#[test]
fn the_checker_rejects_a_schedule_of_other_shares() {
    let (lab, mut world) =
        (Lab::in_memory(), World { at_end: "wrap", ..World::random(3) }.under_load(3));
    let run = lab.run(&world.write(&lab)).remove(0);
    assert_eq!(check(&world, &run, &lab.schedule(&run), Allowed::default()), Ok(()));
    world.shares.iter_mut().flatten().for_each(|step| step.1 = (step.1 + 0.001).min(1.0));
    assert!(check(&world, &run, &lab.schedule(&run), Allowed::default()).is_err());
}

fn check_every_schedule(seeds: u64, change: fn(World, u64) -> World) {
    for seed in 0..seeds {
        let ((keys, checkpoints, copies), world, scale) = drawn(seed);
        let (lab, world) = (Lab::in_memory(), change(world, seed).slowed(scale));
        let scenario = scenario(&world, &lab, seed, &["oracle"][..usize::from(seed % 2 == 0)]);
        for run in lab.run(&scenario) {
            let allowed = Allowed {
                // The checker cannot know how long transfers take, nor when a copy that had to wait
                // for data took its checkpoint.
                checkpoints: if world.has_shared_links
                    || (checkpoints.is_some() && copies > 0 && !world.edges.is_empty())
                {
                    Some(Checkpoints { every: None, cost: 1, restore: 0 })
                } else {
                    checkpoints
                },
                copies: copies
                    .max(usize::from(["wqr", "storage-affinity"].contains(&&run["policy"][..]))),
                cancelling: keys.contains("speculation"),
            };
            check(&world, &run, &lab.schedule(&run), allowed)
                .unwrap_or_else(|fault| panic!("seed {seed}, {}: {fault}", run["run"]));
        }
    }
}

#[test]
fn the_checker_rejects_tampered_schedules() {
    let (lab, world) = (Lab::in_memory(), World { at_end: "wrap", ..World::random(3) });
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
fn the_checker_rejects_a_start_before_the_data() {
    // The second child cannot have its parent's machine, so it must wait for the data.
    let (lab, mut world) = (
        Lab::in_memory(),
        World {
            speeds: vec![1.0; 2],
            up: vec![vec![(0, 60)]; 2],
            tasks: vec![(0, 1), (0, 20), (0, 20)],
            edges: vec![(0, 1, 2), (0, 2, 2)],
            start: 0,
            end: 60,
            ..World::random(3)
        },
    );
    let run = lab.run(&world.write(&lab)).remove(0);
    assert_eq!(check(&world, &run, &lab.schedule(&run), Allowed::default()), Ok(()));
    world.edges.iter_mut().for_each(|edge| edge.2 += 1000);
    assert!(check(&world, &run, &lab.schedule(&run), Allowed::default()).is_err());
}

#[test]
fn the_checker_rejects_durations_that_other_checkpoints_would_give() {
    let (lab, world) = (Lab::in_memory(), World { at_end: "wrap", ..World::random(3) });
    let run = lab.run(&(world.write(&lab) + &table(("", Some(FIXED), 0)))).remove(0);
    let verdict = |checkpoints| {
        check(
            &world,
            &run,
            &lab.schedule(&run),
            Allowed { checkpoints: Some(checkpoints), ..Allowed::default() },
        )
    };
    let right = FIXED;
    assert_eq!(verdict(right), Ok(()));
    assert!(verdict(Checkpoints { every: Some(3 * SECOND), ..right }).is_err());
    assert!(verdict(Checkpoints { cost: SECOND / 2, ..right }).is_err());
    assert!(verdict(Checkpoints { restore: SECOND, ..right }).is_err());
}

#[test]
fn changing_the_future_changes_no_earlier_decision() {
    compare_pasts(PAIRS, |world, _| world);
}

#[test]
fn nor_does_it_in_workflows() {
    compare_pasts(SOME, |world, seed| world.joined(seed, false));
}

#[test]
fn nor_under_shared_links() {
    compare_pasts(SOME, sharing_links);
}

#[test]
fn nor_with_cores_or_load() {
    compare_pasts(SOME, with_cores_or_load);
}

fn compare_pasts(seeds: u64, change: fn(World, u64) -> World) {
    let mut futures_differ = 0;
    for seed in 100..100 + seeds {
        let ((_, world, scale), time) = (drawn(seed), stream(seed).random_range(0..50));
        let world = change(world, seed);
        let labs = [world.clone(), world.diverging_after(time, seed)].map(|world| {
            let lab = Lab::in_memory();
            let reply = lab.try_run(&scenario(&world.slowed(scale), &lab, seed, &[]));
            assert_eq!(reply.status, Some(0), "seed {seed}: {}", reply.err);
            lab
        });
        for run in labs[0].rows("out/runs.csv") {
            let [a, b] = labs.each_ref().map(|lab| lab.schedule(&run));
            assert_eq!(
                past(&a, time * scale),
                past(&b, time * scale),
                "seed {seed}, {}",
                run["run"]
            );
            futures_differ += usize::from(a != b);
        }
    }
    assert!(futures_differ > 500);
}

#[test]
fn the_selector_keeps_the_rules_and_learns_nothing_from_the_future() {
    for seed in 200..212 {
        let (world, time) = (World::of_either_kind(seed), stream(seed).random_range(0..50));
        let (labs, worlds) = (
            [Lab::in_memory(), Lab::in_memory()],
            [world.clone(), world.diverging_after(time, seed)],
        );
        let [first, second] = [0, 1].map(|at| selector_runs(&worlds[at], &labs[at], seed % 3 == 0));
        for (a, b) in first.iter().zip(second) {
            assert_eq!(past(&a.1, time * SCALE), past(&b.1, time * SCALE), "seed {seed}");
        }
    }
}

const DRAWN: &str = "
experiment.replications = 3
trace = { model = 'microsoft', machines = 40, sample = 12, start_spread = '1w' }
machines.heterogeneity = 4
workload = { tasks = 30, work = { lognormal = { median = '9h', sigma = 1 } }, arrivals = { poisson = '10m' }, estimate_error = 0.4 }
selector = { cases = 4, futures = 2 }
";

#[test]
fn one_thread_and_two_give_the_same_bytes() {
    let lab = Lab::in_memory();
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
    let alone = Lab::in_memory().run(&format!(
        "{DRAWN}scheduler.policies = ['dmect']\nprediction.predictors = ['jaccard']"
    ));
    let among = Lab::in_memory().run(&format!("{DRAWN}scheduler.policies = ['minql', 'dmect']\nprediction.predictors = ['none', 'jaccard']"));
    assert_eq!(alone, among[9..]);
    assert_eq!(
        pick(&among[0], "lower_bound_s trace_start_s"),
        pick(&among[9], "lower_bound_s trace_start_s")
    );
    assert_ne!(among[0]["trace_start_s"], among[1]["trace_start_s"]);
}
