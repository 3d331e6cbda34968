//! A released scenario keeps its numbers. `tests/pins` holds digests of what a release gave for the
//! scenarios below, and today's build must give the same. Those in `tests/pins/0.2.0` are of that
//! version, and the rest of 0.1.0.
//!
//! Never edit a scenario here or record its digests again. To pin a further scenario, run its test
//! once with `IDLEGRID_PIN` naming the executable of a release.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::support::{Lab, Reply, Row, pick, project};

// These lists are those of 0.1.0. They stay as they are when names and columns are added.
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
    pin_columns(name, RUN_COLUMNS, scenario);
}

#[track_caller]
fn pin_columns(name: &str, columns: &str, scenario: &str) {
    let lab = call("run --schedules", scenario);
    let has_choices = lab.path("out/choices.csv").exists();
    let choices = if has_choices { lab.rows("out/choices.csv") } else { Vec::new() };
    let mut texts: BTreeMap<String, String> = BTreeMap::new();
    for run in lab.rows("out/runs.csv") {
        let chosen: Vec<Row> =
            choices.iter().filter(|choice| choice["run"] == run["run"]).cloned().collect();
        let text = pick(&run, columns)
            + &joined(&lab.schedule(&run), "task machine start_s end_s outcome")
            + &joined(&chosen, "time_s chosen decisions");
        for column in
            ["case", "policy", "predictor", "recovery", "scheduler.reschedule", "trace.at_end"]
        {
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

/// What version 0.2.0 added.
mod second_release {
    use super::*;

    const POLICIES: &str = "'work-queue', 'min-min', 'max-min', 'sufferage', 'minql', 'dmect', \
        'mct', 'edf', 'least-slack', 'fair-share', 'heft', 'cpop', 'peft', 'dls', 'lookahead'";
    const NEW_COLUMNS: &str = "workflow_makespan_s slr speedup transfer_time_s bytes_down bytes_up \
        bytes_wasted cache_share missed lateness_max_s tardiness_mean_s job_flow_mean_s job_slowdown";
    const LINKS: &str = "network = { model = 'shared', server_up = '2MB/s', server_down = '1MB/s', \
        machine_down = { uniform = [2e5, 2e6] }, machine_up = '500kB/s', cache = '3GB' }";

    #[track_caller]
    fn pin(name: &str, scenario: &str) {
        pin_columns(
            &format!("0.2.0/{name}"),
            &format!("{RUN_COLUMNS} {NEW_COLUMNS}"),
            &format!("{TRACE}\nprediction.predictors = ['none', 'jaccard']\n{scenario}"),
        );
    }

    #[test]
    fn workflows() {
        pin(
            "workflows",
            &format!(
                "machines.heterogeneity = 2\nscheduler.policies = [{POLICIES}]
                [workload]
                workflow = [{{ montage = {{ width = 3 }} }}, {{ layered = {{ tasks = 12 }} }}, {{ fork-join = {{ width = 3 }} }}]
                work.uniform = ['1h', '9h']\narrivals.poisson = '5h'\nestimate_error = 0.2
                [[case]]\nname = 'free'
                [[case]]\nname = 'delay'\nworkload.ccr = 0.3\nnetwork = {{ model = 'delay', bandwidth = '1MB/s' }}
                [[case]]\nname = 'shared'\nworkload.size = '1GB'\n{LINKS}"
            ),
        );
    }

    #[test]
    fn shared_links() {
        pin(
            "links",
            &format!(
                "{SPEEDS}\n{LINKS}\nmachines.sites = 3\nworkload.size = '500MB'\nworkload.output_size = '200MB'
                workload.shared_inputs = {{ files = 4, size = '1GB' }}
                scheduler.policies = ['work-queue', 'min-min', 'sufferage', 'xsufferage', 'storage-affinity']
                sweep.recovery = [{{}}, {{ on_failure = 'suspend' }}, {{ copies.when = 'tail' }},
                    {{ checkpoint = {{ every = '3h', cost = '2m', size = '100MB' }} }}]"
            ),
        );
    }

    #[test]
    fn speculation_and_the_rules_for_copies() {
        pin(
            "speculation",
            &format!(
                "{SPEEDS}\nscheduler.policies = ['work-queue', 'max-min', {{ name = 'min-min', caution = 2 }}]
                sweep.recovery = [{{ speculation = true }}, {{ speculation = true, progress = true }},
                    {{ speculation.evict = false, checkpoint = {{ every = '2h', cost = '5m' }} }},
                    {{ copies.when = 'late', progress = true }}, {{ copies.when = 'tail-fastest' }},
                    {{ copies = {{ when = 'timeout', after = '9h' }} }}]"
            ),
        );
    }

    #[test]
    fn cores_load_deadlines_and_distributions() {
        pin(
            "machines",
            &format!(
                "{SPEEDS}\nworkload.deadline.slack = 2\nscheduler.policies = [{POLICIES}]
                [[case]]\nname = 'cores'\nmachines.cores.uniform = [1, 3]
                workload.work.gamma = {{ scale = '4h', shape = 3 }}
                [[case]]\nname = 'load'\nmachines.capacity.model = 'owner'
                workload.work.normal = {{ mean = '8h', sigma = '5h' }}
                [[case]]\nname = 'renewal'
                trace = {{ model = 'renewal', up.exponential = '40h', down.pareto = {{ scale = '1h', shape = 1.5 }} }}"
            ),
        );
    }

    #[test]
    fn selectors_that_learn_from_outcomes() {
        pin(
            "outcomes",
            &format!(
                "{SPEEDS}\nscheduler.policies = ['ep-nnge', 'mlp']
                selector = {{ learn_from = 'outcomes', cases = 14, futures = 2, candidates = ['max-min', 'min-min', 'minql'] }}
                [[case]]\nname = 'variety'
                [[case]]\nname = 'workload'\nselector = {{ train_on = 'workload', objective = 'flow-mean' }}"
            ),
        );
    }
}
