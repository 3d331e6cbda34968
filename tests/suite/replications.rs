//! What a scenario leaves arbitrary, several replications draw: the start, and the order of machines.

use std::collections::BTreeSet;

use crate::support::{Lab, Row, data, number, pick};

const SEVERAL: &str = "experiment.replications = 60\nscheduler.policies = ['mct']\n";
const ONE_TASK: &str = "workload = { tasks = 1, work = 1 }\n";

/// A trace in which machine `k` alone is up in hour `k`, so that a task's machine tells the time.
fn clock(days: std::ops::Range<usize>) -> String {
    let hours = days.start * 24..days.end * 24;
    let rows: String = hours.map(|hour| format!("{hour},{hour},{}\n", hour + 1)).collect();
    format!("machine,start (h),end (h)\n{rows}")
}

fn first_machines(lab: &Lab, runs: &[Row]) -> Vec<String> {
    runs.iter().map(|run| lab.schedule(run)[0]["machine"].clone()).collect()
}

/// The days of the clock on which the runs start.
fn days(lab: &Lab, scenario: &str) -> Vec<usize> {
    let runs = lab.run(scenario);
    assert!(runs.iter().all(|run| run["status"] == "complete"), "{scenario}");
    let day = |hour: &String| hour.trim_start_matches('x').parse::<usize>().unwrap() / 24;
    BTreeSet::from_iter(first_machines(lab, &runs).iter().map(day)).into_iter().collect()
}

#[test]
fn starts_cover_whole_days_between_the_history_and_the_room() {
    let lab = Lab::in_memory();
    lab.write("t.csv", clock(0..30));
    for (keys, expected) in [
        ("", 14..21),
        ("prediction.history = '3w'", 21..28),
        ("trace = { from = '2d', length = '18d' }", 16..19),
        // Half of the 8.5 days are history, and the four whole days before their end are the starts.
        ("trace.length = '204h'", 4..9),
        ("trace = { length = '5d', at_end = 'wrap' }", 0..5),
        ("trace.start = '3d'", 3..4),
        ("trace.start_spread = '2d'", 0..2),
        ("trace.start_spread = 0", 0..1),
    ] {
        let keys = keys.replace("trace = {", "trace = { file = 't.csv',");
        let file = if keys.contains("t.csv") { "" } else { "trace.file = 't.csv'" };
        let found = days(&lab, &format!("{SEVERAL}{ONE_TASK}{file}\n{keys}"));
        assert_eq!(found, Vec::from_iter(expected), "{keys}");
    }
}

#[test]
fn a_job_log_gets_room_for_its_last_arrival() {
    let lab = Lab::in_memory();
    lab.write("t.csv", clock(0..30)).write("jobs.csv", "arrival (h),work (s)\n0,1\n300,1");
    // 30 days hold two weeks of history, 12.5 days of arrivals, and three whole days.
    let scenario = format!("{SEVERAL}trace.file = 't.csv'\nworkload.file = 'jobs.csv'");
    assert_eq!(days(&lab, &scenario), [14, 15, 16]);
    let reply = lab.write("jobs.csv", "arrival (d),work (s)\n0,1\n31,1").call("check s.toml").ok();
    assert!(reply.err.contains("every replication starts 0 s into it"), "{}", reply.err);
}

#[test]
fn history_counts_from_when_most_machines_exist() {
    let lab = Lab::in_memory();
    let mut trace = clock(0..40);
    for prefix in ["x", "xx", "xxx"] {
        trace.extend(clock(10..40).lines().skip(1).map(|row| format!("{prefix}{row}\n")));
    }
    lab.write("t.csv", trace);
    let found = days(&lab, &format!("{SEVERAL}{ONE_TASK}trace.file = 't.csv'"));
    assert_eq!(found, Vec::from_iter(24..31));
}

#[test]
fn a_model_and_a_load_are_met_at_all_times_of_the_week() {
    let lab = Lab::in_memory();
    let starts = |keys: &str| {
        let runs = lab.run(&format!("{SEVERAL}{ONE_TASK}machines.count = 1\n{keys}"));
        let manifest: serde_json::Value =
            serde_json::from_str(&lab.read("out/manifest.json")).unwrap();
        let days = |key: &str| manifest["points"][0]["starts"][key].as_f64().unwrap() / 86_400.0;
        let slowed = runs.iter().filter(|run| number(run, "makespan_s") == 2.0).count();
        (days("earliest"), days("spread"), slowed)
    };
    assert!(matches!(starts("trace.model = 'planetlab'"), (14.0, 7.0, _)));
    // Owners are in for 45 of a week's 168 hours, which gives 16 of 60 runs, give or take 3.4.
    let owner = "machines.capacity = { model = 'owner', share = 0.5 }";
    assert!(matches!(starts(owner), (0.0, 7.0, 6..=26)));
    assert_eq!(starts(&format!("{owner}\ntrace.start = '12h'")), (0.5, 0.0, 60));
    // The load is known for 16.5 days, and the machine has half its speed in the last 1.5.
    lab.write("t.csv", "machine,start (d),end (d)\na,0,40");
    lab.write("load.csv", "machine,time (d),share\na,0,1\na,15,0.5\na,16.5,1");
    let loaded = starts("trace.file = 't.csv'\nmachines.capacity = 'load.csv'");
    assert!(matches!(loaded, (14.0, 2.0, 18..=42)), "{loaded:?}");
}

#[test]
fn one_replication_is_a_plain_replay_and_is_not_reused_for_several() {
    let lab = Lab::in_memory();
    lab.write("t.csv", clock(0..30));
    let one = format!("scheduler.policies = ['mct']\n{ONE_TASK}trace.file = 't.csv'\n");
    assert_eq!(first_machines(&lab, &lab.run(&one)), ["0"]);
    assert!(days(&lab, &format!("{one}experiment.replications = 2"))[0] >= 14);
    let told = lab.try_run(&format!("{one}experiment.replications = 3")).ok().err;
    assert!(told.contains("2 runs are stored already"), "{told}");

    lab.write("m.csv", "machine,speed\nc,1\nb,1\na,1");
    let tied = |keys: &str| {
        let runs = lab.run(&format!("{ONE_TASK}machines.file = 'm.csv'\n{keys}"));
        String::from_iter(BTreeSet::from_iter(first_machines(&lab, &runs)))
    };
    assert_eq!(tied("scheduler.policies = ['mct']"), "c");
    assert!(
        !lab.try_run(&format!("{}\nexperiment.replications = 2", lab.read("s.toml")))
            .err
            .contains("stored already")
    );
    assert_eq!(tied(SEVERAL), "abc");
    assert_eq!(tied(&format!("{SEVERAL}machines.order = 'file'")), "c");
}

#[test]
fn other_entries_change_no_world() {
    let lab = Lab::in_memory();
    lab.write("t.csv", clock(0..16));
    let scenario = "experiment.replications = 5\ntrace.file = 't.csv'
        workload = { tasks = 3, work.uniform = ['10m', '50m'] }\n";
    let alone = lab.run(&format!("{scenario}scheduler.policies = ['mct']"));
    let among = Lab::in_memory().write("t.csv", clock(0..16)).run(&format!(
        "{scenario}prediction.predictors = ['none', 'right-now']
        scheduler.policies = ['mct', {{ name = 'olb', recovery.on_failure = 'suspend' }}]"
    ));
    assert_eq!(alone, among[..5]);
}

#[test]
fn what_a_file_says_of_a_machine_stays_with_it() {
    let lab = Lab::in_memory();
    lab.write("t.csv", "machine,start (d),end (d)\nb,0,99\nc,0,99\na,0,99\ndown,0,1");
    lab.write("load.csv", "machine,time,share\nc,0,0.5");
    lab.write(
        "m.csv",
        "machine,speed,cores,bandwidth_down\ndown,9,1,9\nc,4,1,10\na,2,2,20\nb,1,1,40",
    );
    lab.write("etc.csv", "task,c,down,b,a\nt0,1,9,2,3\nt1,1,9,2,3\nt2,1,9,2,3");
    let links = "machines.file = 'm.csv'\nmachines.cores = 'file'\nnetwork.model = 'shared'
        workload = { tasks = 4, work = 8, size = 40 }";
    // The two cores of `a` share its link, and `c` computes at half its speed.
    for (keys, expected) in
        [(links, "a#0 8, a#1 8, b#0 9, c#0 8"), ("workload.etc = 'etc.csv'", "a 3, b 2, c 2")]
    {
        let runs = lab.run(&format!(
            "experiment.replications = 8\nscheduler.policies = ['work-queue']
            trace.file = 't.csv'\nmachines.capacity = 'load.csv'\n{keys}"
        ));
        for run in &runs {
            let mut ends =
                Vec::from_iter(lab.schedule(run).iter().map(|row| pick(row, "machine end_s")));
            ends.sort();
            assert_eq!(ends.join(", "), expected);
        }
        assert!(BTreeSet::from_iter(first_machines(&lab, &runs)).len() > 1);
    }
}

#[test]
fn a_chart_has_the_lanes_of_the_file() {
    let lab = Lab::in_memory();
    lab.write("m.csv", "machine,speed\ne,1\nb,2\nd,4\na,5\nc,10").write(
        "s.toml",
        "experiment.replications = 2\nscheduler.policies = ['work-queue']\nmachines.file = 'm.csv'
        workload = { tasks = 5, work = 20 }\nfigures.formats = []\nfigure = [{ kind = 'gantt' }]",
    );
    lab.call("run s.toml --out out").ok();
    let spans = lab.rows("out/timelines/work-queue_none_0.csv");
    let attempts = spans.iter().filter(|span| span["kind"] == "completed");
    let lanes = BTreeSet::from_iter(attempts.map(|span| pick(span, "lane machine end_s")));
    assert_eq!(Vec::from_iter(lanes), ["0 e 20", "1 b 10", "2 d 5", "3 a 4", "4 c 2"]);
}

#[test]
fn the_order_of_a_files_lines_changes_no_result() {
    let lines: Vec<String> = (1..=12)
        .map(|machine| {
            let ups = (0..60).map(|turn| (turn * machine * 40_000, machine * 30_000));
            ups.map(|(start, length)| format!("m{machine},{start},{}\n", start + length)).collect()
        })
        .collect();
    let drawn = "trace.sample = 8\nworkload.work.uniform = ['1h', '9h']\nworkload.size = 1e6
        machines = { speed.uniform = [1, 3], cores.uniform = [1, 2], sites = 3, capacity.model = 'owner' }
        network = { model = 'shared', machine_down.uniform = [1e2, 1e4] }";
    let matrix =
        "workload.etc.cvb = { mean = '4h', task = 0.5, machine = 0.9, consistency = 'consistent' }";
    for keys in [drawn, matrix] {
        let [forward, backward] =
            [lines.concat(), lines.iter().rev().cloned().collect()].map(|rows| {
                Lab::in_memory().write("t.csv", format!("machine,start,end\n{rows}")).run(&format!(
                "experiment.replications = 4\nscheduler.policies = ['round-robin', 'xsufferage']
                trace.file = 't.csv'\ntrace.length = '27d'\nworkload.tasks = 12\n{keys}"
            ))
            });
        assert_eq!(forward, backward);
    }
}

#[test]
#[ignore = "needs real data"]
fn on_skype_the_forecast_gains_with_no_start_given() {
    let lab = Lab::new();
    let runs = lab.run(&format!(
        "experiment.replications = 100\ntrace = {{ file = {:?}, sample = 300 }}
        machines.speed.uniform = [0.5, 2.0]\nscheduler.policies = ['max-min']
        workload = {{ tasks = 80, work.lognormal = {{ median = '8h', sigma = 0.6 }} }}
        prediction.predictors = ['none', 'jaccard']",
        data("traces/skype.avt")
    ));
    assert!(runs.iter().all(|run| run["status"] == "complete"));
    let comparisons = lab.rows("out/comparisons.csv");
    let is_wanted = |row: &&Row| row["predictor"] == "jaccard" && row["measure"] == "makespan_s";
    let ratio = number(comparisons.iter().find(is_wanted).unwrap(), "ratio");
    assert!((0.7..0.87).contains(&ratio), "{ratio}");
}

#[test]
fn a_load_repeats_with_a_trace_that_wraps() {
    let lab = Lab::in_memory();
    lab.write("t.csv", "machine,start,end\na,0,10");
    lab.write("load.csv", "machine,time,share\na,0,1\na,5,0.5");
    let scenario = "trace = { file = 't.csv', at_end = 'wrap' }\nscheduler.policies = ['mct']
        workload = { tasks = 1, work = 15 }\nmachines.capacity.file = 'load.csv'\n";
    // Each lap does 7.5 s of work. If the last share holds, 10 s of it take 20 s.
    assert_eq!(lab.run(scenario)[0]["makespan_s"], "20");
    assert_eq!(
        lab.run(&format!("{scenario}machines.capacity.repeat = 'never'"))[0]["makespan_s"],
        "25"
    );
}
