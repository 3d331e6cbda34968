//! Published numbers and real logs. These need `IDLEGRID_DATA`.

use crate::support::{Lab, data, number, pick, rows};

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn the_heuristics_give_the_published_makespans_on_brauns_instances() {
    let expected = rows(&data("expected/braun.csv"));
    assert_eq!(expected.len(), 12);
    for instance in expected {
        let matrix = data(&format!("braun/{}", instance["instance"]));
        for run in Lab::new().run(&format!(
            "workload.etc = {matrix:?}\nscheduler.policies = ['min-min', 'max-min', 'sufferage', 'olb', 'met', 'mct', 'kpb', 'switching', 'sufferage-pass', 'rasa', 'local-search']"
        )) {
            if run["policy"] == "local-search" { assert!(number(&run, "makespan_s") <= 1.02 * number(&instance, "best-known")); continue; }
assert!(
                (number(&run, "makespan_s") - number(&instance, &run["policy"])).abs() <= 0.1,
                "{} on {}: {}",
                run["policy"],
                instance["instance"],
                run["makespan_s"]
            );
            assert!(number(&run, "lower_bound_s") <= number(&instance, "best-known"));
        }
    }
}

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn a_real_log_completes_on_a_real_trace_under_every_policy() {
    let lab = Lab::new();
    let (trace, log) = (data("traces/skype.avt"), data("workloads/LCG.swf.gz"));
    let policies =
        "['min-min', 'max-min', 'sufferage', 'minql', 'minql-plain', 'dmect', 'dmect2', 'ep-nnge']";
    let grid = format!(
        "trace = {{ file = {trace:?}, start = '2w', at_end = 'wrap' }}\nmachines.speed.uniform = [2, 8]"
    );
    lab.write("s.toml", format!("{grid}\nworkload.file = {log:?}\nscheduler.policies = {policies}\nprediction.predictors = ['none', 'jaccard']"));
    lab.call("run s.toml --out out").ok();
    let results: Vec<String> =
        lab.rows("out/runs.csv").iter().map(|run| pick(run, "status completed machines")).collect();
    assert_eq!(results, ["complete 188041 2081"; 16]);
    assert!(lab.read("out/figures/failures.svg").contains("ep-nnge"));
}

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn every_real_file_has_its_published_totals() {
    let cases = [
        ("traces/skype.avt", "machines intervals up_s span_s", "2081 29217 1711213233 2478200"),
        ("traces/lanl05/event_trace.tab.gz", "machines up_s span_s", "3577 127351863960 325353120"),
        ("traces/fta-toy", "machines", "3"),
        ("traces/google-2011/machine_events.csv.gz", "machines span_s", "12583 2506135.493517"),
        ("traces/planetlab-20110303.tar.gz", "machines up_s", "1052 86321400"),
        ("workloads/LCG.swf.gz", "jobs tasks run_time_s", "188041 188041 1502530759"),
        ("workloads/NASA-iPSC-1993-3.1-cln.swf.gz", "jobs run_time_s", "18239 13950781"),
        ("workloads/hpc2n.swf", "jobs skipped run_time_s", "3145 25 31853357"),
        ("braun/u_c_hihi.0", "tasks machines", "512 16"),
        ("platforms/g5k.xml", "machines distinct_speeds", "1528 25"),
        ("platforms/small_platform_failures.xml", "machines with_profiles", "5 3"),
    ];
    let inspect =
        |file: &str| Lab::new().call(&format!("inspect {} --json", data(file).display())).json();
    for (file, names, totals) in cases {
        let facts = inspect(file);
        assert_eq!(
            names.split(' ').map(|name| facts[name].to_string()).collect::<Vec<_>>().join(" "),
            totals,
            "{file}"
        );
    }
    assert_eq!(inspect(cases[3].0)["up_s"].as_f64().unwrap().round(), 31_265_827_902.0);
    let speed = &inspect("platforms/g5k.xml")["speed"];
    assert_eq!(
        ["min", "max"].map(|end| format!("{:.4}", speed[end].as_f64().unwrap())),
        ["4.7144", "30.1300"]
    );
}

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn every_real_trace_drives_a_run() {
    let lab = Lab::new();
    lab.shell(&format!("tar xzf {}", data("traces/planetlab-20110303.tar.gz").display())).ok();
    let trace = |file: &str, more: &str| {
        format!("trace = {{ file = {:?}, sample = 100{more} }}", data(file))
    };
    let grids = [
        trace("traces/lanl05", ", start = '8y'"),
        trace("traces/google-2011/machine_events.csv.gz", ""),
        "trace.file = '20110303'".to_owned(),
        trace("traces/skype.avt", "")
            + &format!("\nmachines.speeds_from = {:?}", data("platforms/g5k.xml")),
        format!("machines.file = {:?}", data("platforms/small_platform_failures.xml")),
    ];
    for grid in grids {
        let workload = format!(
            "workload = {{ file = {:?}, limit = 300, estimates = 'requested' }}",
            data("workloads/LCG.swf.gz")
        );
        let grid = grid.replace("'20110303'", "'20110303'\ntrace.at_end = 'wrap'");
        assert!(
            lab.run(&format!("{grid}\n{workload}"))
                .iter()
                .all(|run| pick(run, "status completed") == "complete 300"),
            "{grid}"
        );
    }
}
