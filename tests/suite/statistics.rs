//! The statistics in result files, against hand calculation and SciPy.

use crate::by_hand::case;
use crate::support::{Lab, pick, project};

#[test]
fn an_incomplete_run_ranks_last_and_stays_in_the_comparison() {
    // `met` queues both tasks on one machine, and the trace ends before the second does.
    let (lab, _) = case(
        "m,0,15 n,0,15",
        "a,0,10 b,0,10",
        "experiment.replications = 6\nscheduler.policies = ['mct', 'met']",
    );
    // Six losses of six, but they are one loss repeated, so there is no test.
    assert_eq!(
        pick(
            &lab.rows("out/comparisons.csv")[1],
            "measure complete_pairs ratio wins ties losses wilcoxon_p effect_size mean_rank"
        ),
        "makespan_s 0  0 0 6   2"
    );
    assert_eq!(
        pick(&lab.rows("out/summary.csv")[1], "runs complete incomplete makespan_s_mean"),
        "6 0 6 "
    );
}

#[test]
#[ignore = "needs SciPy"]
fn the_statistics_agree_with_scipy() {
    // Failures have ties and zeros; the short trace leaves runs incomplete. Sizes lie on both sides of where the test stops being exact.
    for (replications, length) in
        [(9, "9w"), (13, "9w"), (30, "9w"), (80, "9w"), (12, "16d"), (60, "16d")]
    {
        let lab = Lab::new();
        lab.run(&format!("experiment.replications = {replications}\ntrace = {{ model = 'microsoft', machines = 12, length = '{length}' }}\nmachines.heterogeneity = 1\nworkload = {{ tasks = 30, work.uniform = ['5h', '20h'] }}\nscheduler.policies = ['min-min', 'max-min', 'minql', 'sufferage']"));
        lab.shell(&format!("python3 {} out", project("tests/tools/check_statistics.py").display()))
            .ok();
    }
}

#[test]
#[ignore = "needs SciPy"]
fn the_standings_agree_with_scipy() {
    let lab = Lab::new();
    lab.run("experiment.replications = 15\ntrace.machines = 12\nmachines.heterogeneity = 1\nworkload.work.uniform = ['5h', '20h']\nscheduler.policies = ['min-min', 'max-min', 'minql']\nprediction.predictors = ['none', 'uptime']\n\
        sweep.workload.tasks = [20, 40]\ncase = [{ name = 'a', trace.model = 'microsoft' }, { name = 'b', trace = { model = 'renewal', up.exponential = '30h', down = '2h' } }]");
    lab.shell(&format!("python3 {} out", project("tests/tools/check_overall.py").display())).ok();
}
