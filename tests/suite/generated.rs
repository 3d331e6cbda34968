//! Generated speeds and workloads follow their distributions.

use crate::support::{Lab, number};

/// Each task's start and length, with a machine for every task.
fn tasks(machines: &str, workload: &str) -> Vec<(f64, f64)> {
    let lab = Lab::new();
    let runs = lab.run(&format!("machines = {{ count = 4000{machines} }}\nworkload = {{ tasks = 4000, {workload} }}\nscheduler.policies = ['work-queue']"));
    lab.schedule(&runs[0])
        .iter()
        .map(|row| (number(row, "start_s"), number(row, "end_s") - number(row, "start_s")))
        .collect()
}

#[test]
fn work_follows_each_distribution() {
    type Cumulative = fn(f64) -> f64;
    let cases: [(&str, Cumulative); 4] = [
        ("{ uniform = [10, '1m'] }", |x| (x - 10.0) / 50.0),
        ("{ lognormal = { median = 100, sigma = 0.5 } }", |x| {
            0.5 + 0.5 * libm::erf((x / 100.0).ln() / 0.5 / 2f64.sqrt())
        }),
        ("{ weibull = { scale = 100, shape = 0.7 } }", |x| 1.0 - (-(x / 100.0).powf(0.7)).exp()),
        (
            "{ mix = { short = { uniform = [0, 10] }, long = { uniform = [100, 200] }, long_share = 0.2 } }",
            |x| if x < 50.0 { 0.08 * x } else { 0.6 + 0.002 * x },
        ),
    ];
    for (work, cumulative) in cases {
        let mut lengths: Vec<f64> =
            tasks("", &format!("work = {work}")).iter().map(|task| task.1).collect();
        lengths.sort_by(f64::total_cmp);
        let distance = lengths
            .iter()
            .enumerate()
            .map(|(rank, &x)| (cumulative(x) - rank as f64 / 4000.0).abs())
            .fold(0.0, f64::max);
        // Kolmogorov and Smirnov's critical value at 0.1%.
        assert!(distance < 1.95 / 4000f64.sqrt(), "{work}: {distance}");
    }
}

#[test]
fn arrivals_come_in_bursts_or_at_the_poisson_rate() {
    let bursts = tasks("", "work = 1, arrivals = { bursts = { size = 1500, every = '1h' } }");
    assert_eq!([0, 1499, 1500, 3999].map(|task| bursts[task].0), [0.0, 0.0, 3600.0, 7200.0]);
    let stream = tasks("", "work = 1, arrivals = { poisson = 10 }");
    let long_gaps =
        stream.windows(2).filter(|pair| pair[1].0 - pair[0].0 > 10.0).count() as f64 / 3999.0;
    assert!(
        (stream[3999].0 / 3999.0 - 10.0).abs() < 0.6 && (long_gaps - (-1f64).exp()).abs() < 0.03
    );
}

#[test]
fn heterogeneity_has_both_ends() {
    let lengths: Vec<f64> =
        tasks(", heterogeneity = 42", "work = 43").iter().map(|task| task.1).collect();
    assert_eq!(
        (
            lengths.iter().copied().fold(f64::MAX, f64::min),
            lengths.iter().copied().fold(0.0, f64::max)
        ),
        (1.0, 43.0)
    );
}

#[test]
fn estimate_error_misleads_policies_but_changes_no_run_time() {
    let order = |error: f64| {
        let lab = Lab::new();
        let runs = lab.run(&format!("machines.count = 1\nworkload = {{ tasks = 30, work = {{ uniform = [10, 20] }}, estimate_error = {error} }}\nscheduler.policies = ['min-min']"));
        let lengths: Vec<f64> = lab
            .schedule(&runs[0])
            .iter()
            .map(|row| number(row, "end_s") - number(row, "start_s"))
            .collect();
        (lengths.is_sorted(), runs[0]["makespan_s"].clone())
    };
    let (exact, rough) = (order(0.0), order(0.5));
    assert_eq!((exact.0, rough.0, exact.1), (true, false, rough.1));
}

#[test]
fn a_models_length_does_not_change_its_beginning() {
    let run = |length: &str| {
        let runs = Lab::new().run(&format!("trace = {{ model = 'planetlab', sample = 9{length} }}\nworkload = {{ tasks = 40, work = '20h' }}\nscheduler.policies = ['minql']"));
        (runs[0]["makespan_s"].clone(), runs[0]["trace"].clone())
    };
    assert_eq!(run(""), run(", length = '30w'"));
    assert_eq!(run("").1, "synthetic planetlab trace");
}
