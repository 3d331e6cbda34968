//! What a selector trains on when the scenario does not say, and how much.

use crate::support::{Lab, number, pick};

const BAG: &str = "workload = { tasks = 50, work.exponential = '1h' }";

/// The way to learn, the source of cases and their number, as the manifest records them.
fn chosen_training(lab: &Lab, keys: &str) -> String {
    let scenario = format!(
        "{keys}\nscheduler.policies = ['majority']\nselector.candidates = ['work-queue']\nselector.futures = 1"
    );
    lab.write("s.toml", scenario).call("run s.toml --out out --no-figures").ok();
    let manifest: serde_json::Value = serde_json::from_str(&lab.read("out/manifest.json")).unwrap();
    let selector = &manifest["points"][0]["settings"]["selector"];
    let values = ["learn_from", "train_on", "cases"].map(|key| selector[key].to_string());
    values.join(" ").replace('"', "")
}

#[test]
fn it_learns_from_outcomes_of_the_workload_where_that_has_other_draws() {
    let lab = Lab::in_memory();
    let jobs: String = (0..600).map(|job| format!("{job},{},50\n", 10 * job)).collect();
    lab.write("log.csv", format!("task,arrival,work\n{jobs}"));
    for (keys, expected) in [
        (BAG, "outcomes workload 60"),
        // Its scale model has 400 tasks, and all cases together 8,000.
        ("machines.count = 500\nworkload = { tasks = 2000, work = 9 }", "outcomes workload 20"),
        ("workload = { file = 'log.csv', from = 5000 }", "outcomes workload 60"),
        ("workload = { file = 'log.csv', from = 50 }", "outcomes variety 400"),
        ("workload.file = 'log.csv'", "outcomes variety 400"),
        ("workload = { workflow.layered.tasks = 20, work = 9 }", "outcomes workload 60"),
        ("workload = { workflow.layered.tasks = 2000, work = 9 }", "outcomes variety 400"),
        (&format!("{BAG}\nselector.learn_from = 'rehearsals'"), "rehearsals variety 900"),
    ] {
        assert_eq!(chosen_training(&lab, keys), expected, "{keys}");
    }
}

#[test]
fn a_scale_model_teaches_the_choice_for_the_whole_scenario() {
    // Under a backlog, shortest first gives the least mean flow time. Were the arrivals not thinned
    // with the machines, or thinned too far, there would be another backlog or none.
    let lab = Lab::in_memory();
    let runs = lab.run(
        "machines.count = 100\nscheduler.policies = ['min-min', 'ep-nnge']
        workload = { tasks = 1200, work.exponential = '1h', arrivals.poisson = 12 }
        selector = { candidates = ['max-min', 'min-min'], objective = 'flow-mean', cases = 3, futures = 1 }",
    );
    assert_eq!(runs[1]["flow_mean_s"], runs[0]["flow_mean_s"]);
}

#[test]
fn a_point_of_a_sweep_trains_on_its_own_links() {
    let scenario = "workload = { tasks = 20, work.exponential = '1h', size = '200MB' }
        network = { model = 'shared', machine_down.lognormal = { median = 1e6, sigma = 1.5 } }
        scheduler.policies = ['nnge']
        selector = { cases = 5, learn_from = 'rehearsals', candidates = ['max-min', 'min-min'] }";
    let models = |lab: &Lab| {
        let names = lab.list("out/selectors");
        Vec::from_iter(names.iter().map(|name| lab.read(&format!("out/selectors/{name}"))))
    };
    let (swept, alone) = (Lab::in_memory(), Lab::in_memory());
    let in_sweep = swept.run(&format!("{scenario}\nsweep.'machines.count' = [2, 12]"));
    let by_itself = alone.run(&format!("{scenario}\nmachines.count = 12"));
    assert!(models(&swept).contains(&models(&alone)[0]));
    assert_eq!(pick(&in_sweep[1], "makespan_s"), pick(&by_itself[0], "makespan_s"));
}

#[test]
#[ignore = "is slow without --release"]
fn with_wrong_estimates_on_uneven_machines_it_is_close_to_the_best_policy() {
    let lab = Lab::in_memory();
    lab.write(
        "s.toml",
        "experiment.replications = 100\ntrace = { model = 'microsoft', machines = 40 }
        machines.heterogeneity = 20
        workload = { tasks = 80, work.lognormal = { median = '20h', sigma = 0.3 }, estimate_error = 0.8 }
        scheduler.policies = ['sufferage', 'max-min', 'min-min', 'dmect2', 'ep-nnge']",
    );
    lab.call("run s.toml --out out --no-figures").ok();
    let summary = lab.rows("out/summary.csv");
    let means = Vec::from_iter(summary.iter().map(|row| number(row, "makespan_s_mean")));
    assert!(means[..4].iter().all(|&fixed| means[4] <= 1.03 * fixed), "{means:?}");
}

#[test]
fn where_tasks_have_deadlines_it_aims_to_miss_few() {
    // In order of deadline all are in time. Longest first or shortest first, many are not.
    let lab = Lab::in_memory();
    let runs = lab.run(
        "experiment.replications = 3\nmachines.count = 2\nselector.cases = 5
        workload = { tasks = 20, work.uniform = [9, 11], deadline.uniform = [40, 200] }
        scheduler.policies = ['edf', 'ep-nnge', 'max-min', 'best-selection']",
    );
    let missed =
        |from: usize| runs[from..][..3].iter().map(|run| number(run, "missed")).sum::<f64>();
    assert!(missed(3) == missed(0) && missed(0) < missed(6), "{runs:?}");
}

#[test]
fn the_order_of_a_traces_lines_changes_no_model() {
    let rows = (0..9).map(|machine| {
        let outage = 100_000 + 9000 * machine;
        format!("m{machine},0,{outage} m{machine},{},900000", outage + 700 * machine + 1)
    });
    let rows = Vec::from_iter(rows);
    let reversed = Vec::from_iter(rows.iter().rev().cloned());
    let [first, second] = [rows, reversed].map(|rows| {
        let lab = Lab::in_memory().with_table("t.csv", "machine,start,end", &rows.join(" "));
        lab.run(
            "experiment.replications = 2\ntrace = { file = 't.csv', sample = 4, start = '3d' }
            machines.heterogeneity = 3\nworkload = { tasks = 12, work.exponential = '9h' }
            scheduler.policies = ['nnge']\nselector = { cases = 20, futures = 1 }",
        );
        lab.read("out/selectors/nnge_none.json")
    });
    assert!(first == second);
}
