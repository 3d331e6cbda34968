//! Hosts with several cores.

use crate::support::{Lab, Row, pick};

fn first(lab: &Lab, policy: &str, scenario: &str) -> Row {
    lab.run(&format!("scheduler.policies = ['{policy}']\n{scenario}")).remove(0)
}

/// Host `a` has two cores, and `b` one.
fn three_cores() -> Lab {
    let lab = Lab::new();
    lab.write("m.csv", "machine,speed,cpus\na,2,2\nb,1,1");
    lab
}

const LISTED: &str = "machines = { file = 'm.csv', columns.cores = 'cpus' }\n";

#[test]
fn an_outage_fails_the_attempt_on_each_core() {
    let lab = three_cores();
    lab.write("t.csv", "machine,start,end\na,0,4\na,6,99\nb,0,99");
    let run = first(
        &lab,
        "work-queue",
        &format!("{LISTED}trace.file = 't.csv'\nworkload = {{ tasks = 3, work = 10 }}"),
    );
    assert_eq!(pick(&run, "machines failures lost_work_s makespan_s"), "3 2 16 11");
    let expected = [
        "0 a#0 0-4 failed",
        "1 a#1 0-4 failed",
        "2 b#0 0-10 completed",
        "0 a#0 6-11 completed",
        "1 a#1 6-11 completed",
    ];
    assert_eq!(lab.attempts(&run), expected);
}

#[test]
fn a_files_cores_count_only_when_they_are_asked_for() {
    let lab = three_cores();
    lab.write("p.xml", "<platform version='4.1'><host id='a' speed='1Gf' core='4'/><cluster prefix='c' radical='1-2' speed='1Gf' core='3'/><host id='b' speed='1Gf'/></platform>");
    for (keys, machines) in [
        ("file = 'm.csv'", "2"),
        ("file = 'm.csv', cores = 'file'", "3"),
        ("file = 'm.csv', cores = 5", "10"),
        ("file = 'p.xml'", "4"),
        ("file = 'p.xml', cores = 'file'", "11"),
    ] {
        let run = first(
            &lab,
            "mct",
            &format!("machines = {{ {keys} }}\nworkload = {{ tasks = 1, work = 1 }}"),
        );
        assert_eq!(run["machines"], machines, "{keys}");
    }
}

#[test]
fn each_whole_number_of_a_uniform_range_is_as_likely() {
    // With 1, 2 or 3 cores each, 3,000 hosts have a thousand third cores, give or take 26.
    let lab = Lab::new();
    let run = first(
        &lab,
        "work-queue",
        "machines = { count = 3000, cores.uniform = [1, 3] }\nworkload = { tasks = 9000, work = 1 }",
    );
    let thirds = lab
        .schedule(&run)
        .iter()
        .filter(|row| row["start_s"] == "0" && row["machine"].ends_with("#2"))
        .count();
    assert!((900..1100).contains(&thirds), "{thirds}");
}

#[test]
fn a_copy_goes_to_another_host() {
    for recovery in ["tail", "tail-fastest"] {
        let lab = three_cores();
        let run = first(
            &lab,
            "work-queue",
            &format!(
                "{LISTED}workload = {{ tasks = 1, work = 10 }}\nrecovery.copies = {{ when = '{recovery}', max = 3 }}"
            ),
        );
        assert_eq!(lab.attempts(&run), ["0 a#0 0-5 completed", "0 b#0 0-5 cancelled"]);
    }
}

#[test]
fn a_core_that_one_task_cannot_use_goes_to_the_next() {
    let lab = three_cores();
    lab.write("t.csv", "arrival,work\n0,40\n0,2\n0,40");
    let run = first(&lab, "wqr", &format!("{LISTED}workload.file = 't.csv'"));
    assert!(lab.attempts(&run).contains(&"2 a#1 1-21 completed".to_owned()));
}

#[test]
fn cores_share_their_hosts_link_and_cache() {
    // Two downloads of 100 bytes share 10 bytes a second. The third task finds the file there.
    let lab = Lab::new();
    let run = first(
        &lab,
        "round-robin",
        "machines = { count = 1, cores = 3 }\nnetwork = { model = 'shared', machine_down = 10, cache = 100 }\n\
        workload = { tasks = 3, work = 5, arrivals.bursts = { size = 2, every = 30 }, shared_inputs = { files = 1, size = 100 } }",
    );
    assert_eq!(
        lab.attempts(&run),
        ["0 0#0 0-25 completed", "1 0#1 0-25 completed", "2 0#2 30-35 completed"]
    );
}

#[test]
fn a_parents_data_is_at_once_on_every_core_of_its_host() {
    let lab = Lab::new();
    lab.write("e.csv", "parent,child,bytes\n0,1,50\n0,2,50");
    for policy in ["mct", "heft"] {
        let run = first(
            &lab,
            policy,
            "machines = { count = 2, cores = 2 }\nnetwork = { model = 'delay', bandwidth = 1 }\nworkload = { tasks = 3, work = 10, edges = 'e.csv' }",
        );
        assert_eq!(run["makespan_s"], "20");
    }
}

#[test]
fn each_core_has_its_hosts_column_of_a_matrix() {
    let lab = Lab::new();
    lab.write("etc.txt", "2 2 0\n3\n50\n4\n60\n");
    let run = first(&lab, "min-min", "machines.cores = 2\nworkload.etc = 'etc.txt'");
    assert_eq!(lab.attempts(&run), ["0 0#0 0-3 completed", "1 0#1 0-4 completed"]);
}

#[test]
fn further_cores_do_not_change_a_hosts_forecast() {
    // One task at a time can use but one core, so only a forecast could tell the grids apart.
    let scenario = "experiment.replications = 6\ntrace = { model = 'microsoft', machines = 12 }\nmachines.speed = 1\n\
        workload = { tasks = 1, work = '3d' }\nprediction.predictors = ['best-effort', 'oracle']\nscheduler.policies = ['mct']\n";
    let [one, several] = ["", "machines.cores.uniform = [1, 9]"].map(|cores| {
        let runs = Lab::new().run(&format!("{scenario}{cores}"));
        Vec::from_iter(runs.iter().map(|run| pick(run, "makespan_s failures")))
    });
    assert_eq!(one, several);
}

#[test]
fn no_cores_are_refused() {
    let lab = Lab::new();
    lab.write("m.csv", "machine,speed,cores\na,1,2\nb,1,0")
        .write("p.xml", "<platform>\n<host id='a' speed='1Gf' core='1.5'/></platform>");
    for (keys, parts) in [
        ("cores = 0", ["s.toml:1:", "from 1 to 10,000"]),
        ("cores = 2.5", ["s.toml:1:", "whole number"]),
        ("cores.uniform = [0, 2]", ["s.toml:1:", "above 0"]),
        ("cores = 'file'", ["s.toml:1:", "needs machines.file"]),
        ("cores = 10000, count = 501", ["s.toml:1:", "limit"]),
        ("cores = 'file', file = 'm.csv'", ["m.csv:3:", "from 1 to 10000"]),
        ("cores = 'file', file = 'p.xml'", ["p.xml:2:", "whole number"]),
    ] {
        lab.try_run(&format!("machines = {{ {keys} }}\nworkload = {{ tasks = 1, work = 1 }}"))
            .fails(2, &parts);
    }
}
