//! A released scenario keeps its numbers. `tests/pins` holds digests of what release 9ad5db4 gave
//! for the scenarios below, and today's build must give the same.
//!
//! Never edit a scenario here or record its digests again. To pin a further scenario, run its test
//! once with `IDLEGRID_PIN` naming the executable of a release.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::{Lab, Reply, Row, pick, project};

// These lists are the release's. They stay as they are when names and columns are added.
const HEURISTICS: &str = "'work-queue', 'min-min', 'max-min', 'sufferage', 'dmect', 'dmect2', \
    'olb', 'met', 'mct', 'kpb', 'switching', 'sufferage-pass', 'duplex', 'rasa', 'selective', \
    'wqr', 'random', 'round-robin', { name = 'local-search', steps = 2000 }, 'minql-plain'";
/// These ask which machine is fastest.
const BY_SPEED: &str = "'minql', 'best-selection'";
const SELECTORS: &str = "'fuzzy-c-means', 'mlp', 'rbf', 'nnge', 'ep-nnge', 'epa-nnge', \
    { name = 'random-forest', trees = 5 }, 'majority'";
const PREDICTORS: &str = "'none', 'jaccard', 'jaccard-voting', 'knn', 'naive-bayes', 'hybrid', \
    'right-now', 'sat-count', 'history', 'twiddled-history', 'linear', 'uptime', 'best-effort', \
    'oracle'";
const RECOVERIES: &str = "{}, { on_failure = 'suspend' }, { on_failure = 'abandon' }, \
    { max_attempts = 2 }, { checkpoint = { every = '2h', cost = '5m', restore = '9m' } }, \
    { checkpoint = { every = 'daly', cost = '2m' } }, { copies = { when = 'tail', max = 3 } }, \
    { copies = { when = 'at-risk', risk = 0.05 } }, \
    { checkpoint = { every = '90m', cost = '4m' }, copies = { when = 'at-risk' } }, \
    { on_failure = 'suspend', checkpoint = { every = '3h', cost = '5m' }, copies = { when = 'tail' } }";
const RUN_COLUMNS: &str = "run status tasks completed abandoned unfinished makespan_s failures \
    lost_work_s lower_bound_s attempts busy_time_s useful_time_s lost_time_s cancelled_time_s \
    overhead_time_s running_time_s flow_mean_s flow_median_s flow_p95_s slowdown utilisation \
    machines trace_start_s end_s past_trace_end trace note";

const TRACE: &str = "trace = { model = 'microsoft', machines = 9, start_spread = '1w' }
prediction.history = '3d'
experiment.replications = 3";
const SPEEDS: &str = "machines.heterogeneity = 2
workload.tasks = 30
workload.work.lognormal = { median = '14h', sigma = 0.7 }
workload.arrivals.bursts = { size = 12, every = '7h' }
workload.estimate_error = 0.3";
const MATRIX: &str = "workload.tasks = 30
workload.etc.cvb = { mean = '9h', task = 0.6, machine = 0.5 }
workload.estimate_error = 0.2";

/// Runs a command on a scenario: with today's build, or with the release that is being recorded.
fn call(command: &str, scenario: &str) -> Lab {
    let lab = Lab::in_memory();
    lab.write("s.toml", scenario);
    let program = std::env::var_os("IDLEGRID_PIN").unwrap_or(env!("CARGO_BIN_EXE_idlegrid").into());
    let mut program = Command::new(program);
    program.args(command.split(' ')).args(["s.toml", "--out", "out", "--no-figures"]);
    Reply::of(program.current_dir(lab.path(""))).ok();
    lab
}

fn joined(rows: &[Row], columns: &str) -> String {
    rows.iter().map(|row| pick(row, columns) + "\n").collect()
}

#[track_caller]
fn compare(name: &str, texts: BTreeMap<String, String>) {
    let line = |(what, text): (String, String)| {
        let digest = Sha256::digest(text);
        let digest: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{digest} {what}\n")
    };
    let found: Vec<String> = texts.into_iter().map(line).collect();
    let path = project(&format!("tests/pins/{name}.txt"));
    if std::env::var_os("IDLEGRID_PIN").is_some() && !path.exists() {
        fs::write(&path, found.concat()).unwrap();
    }
    let pinned = fs::read_to_string(&path).unwrap();
    let moved: String = found.iter().filter(|line| !pinned.contains(*line)).cloned().collect();
    assert!(found.concat() == pinned, "these results of {name} have moved:\n{moved}");
}

/// Each policy, predictor and swept value has a digest of the rows, schedules and choices of all its
/// runs. The digests that move therefore show which of them is the cause.
#[track_caller]
fn pin_runs(name: &str, scenario: &str) {
    let lab = call("run --schedules", scenario);
    let has_choices = lab.path("out/choices.csv").exists();
    let choices = if has_choices { lab.rows("out/choices.csv") } else { Vec::new() };
    let mut texts: BTreeMap<String, String> = BTreeMap::new();
    for run in lab.rows("out/runs.csv") {
        let chosen: Vec<Row> =
            choices.iter().filter(|choice| choice["run"] == run["run"]).cloned().collect();
        let text = pick(&run, RUN_COLUMNS)
            + &joined(&lab.schedule(&run), "task machine start_s end_s outcome")
            + &joined(&chosen, "time_s chosen decisions");
        for column in ["policy", "predictor", "recovery", "scheduler.reschedule", "trace.at_end"] {
            if let Some(value) = run.get(column) {
                *texts.entry(format!("{column} {value}")).or_default() += &text;
            }
        }
    }
    compare(name, texts);
}

#[track_caller]
fn pin_files(name: &str, command: &str, scenario: &str, files: &[&str]) {
    let lab = call(command, scenario);
    let text = |&file: &&str| (file.to_owned(), lab.read(&format!("out/{file}")));
    compare(name, files.iter().map(text).collect());
}

#[test]
fn every_policy_under_every_recovery() {
    for (name, world) in [("speeds", SPEEDS), ("matrix", MATRIX)] {
        pin_runs(
            &format!("recoveries-{name}"),
            &format!(
                "{TRACE}\n{world}\nscheduler.policies = [{HEURISTICS}, {BY_SPEED}]
                prediction.predictors = ['none', 'jaccard']\nsweep.recovery = [{RECOVERIES}]"
            ),
        );
    }
}

#[test]
fn every_policy_with_every_predictor() {
    for (name, world) in [("speeds", SPEEDS), ("matrix", MATRIX)] {
        pin_runs(
            &format!("predictors-{name}"),
            &format!(
                "{TRACE}\n{world}\nscheduler.policies = [{HEURISTICS}, {BY_SPEED}]
                prediction.predictors = [{PREDICTORS}]"
            ),
        );
    }
}

#[test]
fn every_policy_under_every_rescheduling_and_end_of_the_trace() {
    pin_runs(
        "rescheduling",
        &format!(
            "trace = {{ model = 'microsoft', machines = 6, length = '4d', start = '3d' }}\n{SPEEDS}
            scheduler.policies = [{HEURISTICS}, {BY_SPEED}]
            sweep.scheduler.reschedule = ['always', 'never', '4h']
            sweep.trace.at_end = ['stop', 'hold', 'wrap']"
        ),
    );
}

/// In the release, speeds under a matrix gave away the tasks that were still to arrive. So this
/// pins only what never asks for a speed, which leaves out forecasts too.
#[test]
fn a_matrix_whose_tasks_arrive_over_time() {
    pin_runs(
        "matrix-stream",
        &format!(
            "{TRACE}\n{MATRIX}\nworkload.arrivals.poisson = '40m'
            scheduler.policies = [{HEURISTICS}]\nsweep.recovery = [{RECOVERIES}]"
        ),
    );
}

#[test]
fn batches_that_are_large_enough_for_every_fast_search() {
    pin_runs(
        "large",
        "trace = { model = 'microsoft', machines = 1400 }\nmachines.speed.uniform = [0.5, 2]
        workload = { tasks = 2500, work = { lognormal = { median = '2h', sigma = 0.6 } } }
        scheduler.policies = ['min-min', 'max-min', 'rasa', 'sufferage', 'mct', 'dmect2', 'minql']
        scheduler.reschedule = '2h'
        prediction = { predictors = ['none', 'jaccard'], history = '2d' }",
    );
}

#[test]
fn trained_selectors() {
    for (name, world) in [("speeds", SPEEDS), ("matrix", MATRIX)] {
        pin_runs(
            &format!("selectors-{name}"),
            &format!(
                "{TRACE}\n{world}\nscheduler.policies = [{SELECTORS}]
                prediction.predictors = ['none', 'jaccard']\nselector.cases = 40"
            ),
        );
    }
}

#[test]
fn selectors_under_every_recovery_with_a_candidate_that_copies() {
    pin_runs(
        "selectors-recoveries",
        &format!(
            "{TRACE}\n{SPEEDS}
            scheduler.policies = ['nnge', 'best-selection']\nprediction.predictors = ['uptime']
            selector = {{ cases = 8, candidates = ['wqr', 'dmect', 'duplex', 'sufferage'] }}
            sweep.recovery = [{RECOVERIES}]"
        ),
    );
}

#[test]
fn training_sets_and_models() {
    let own =
        format!("{MATRIX}\nworkload.arrivals.poisson = '40m'\nselector.train_on = 'workload'");
    for (name, workload) in [("select-variety", ""), ("select-workload", &own)] {
        pin_files(
            name,
            "select",
            &format!(
                "{TRACE}\n{workload}\nprediction.predictors = ['jaccard']\nselector.cases = 16
                selector.folds = 2\nselector.classifiers = ['ep-nnge', 'mlp']
                selector.keep = ['ep-nnge', 'mlp']"
            ),
            &["training.arff", "confusion.csv", "selector.json"],
        );
    }
}

#[test]
fn scores_of_every_predictor() {
    pin_files(
        "predict",
        "predict",
        "trace = { model = 'microsoft', machines = 12, length = '6d' }\nprediction.history = '3d'",
        &["accuracy.csv", "lookahead.csv", "survival.csv", "windows.csv"],
    );
}
