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
            "workload.etc = {matrix:?}\nscheduler.policies = ['min-min', 'max-min', 'sufferage']"
        )) {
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
