//! Findings and tables say only what is so.
//!
//! Most tests write numbers of their own into a folder's `runs.csv`, and have `plot` tell of those.

use crate::by_hand::case;
use crate::support::{Lab, Row, number, pick};

/// Runs a scenario of one trivial task, lets `edit` change each run, and makes the report anew.
pub(crate) fn with_runs(scenario: &str, edit: impl Fn(&mut Row, usize)) -> Lab {
    let lab = Lab::in_memory();
    lab.run(&format!("workload = {{ tasks = 1, work = 1 }}\nfigures.formats = []\n{scenario}"));
    let header = lab.read("out/runs.csv").lines().next().unwrap().to_owned();
    let mut writer = csv::Writer::from_writer(format!("{header}\n").into_bytes());
    for mut run in lab.rows("out/runs.csv") {
        let replication = number(&run, "replication") as usize;
        edit(&mut run, replication);
        writer.write_record(header.split(',').map(|column| &run[column])).unwrap();
    }
    lab.write("out/runs.csv", writer.into_inner().unwrap()).call("plot out").ok();
    lab
}

pub(crate) fn set(run: &mut Row, column: &str, value: impl ToString) {
    run.insert(column.to_owned(), value.to_string());
}

fn cut_short(run: &mut Row) {
    set(run, "status", "incomplete");
    set(run, "makespan_s", "");
}

/// The report up to its warnings or figures.
fn findings(lab: &Lab) -> String {
    lab.read("out/report.html").split("<h2>").nth(1).unwrap().to_owned()
}

#[track_caller]
fn says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn comparison(lab: &Lab, policy: &str, measure: &str) -> Row {
    let is_wanted = |row: &Row| row["policy"] == policy && row["measure"] == measure;
    lab.rows("out/comparisons.csv").into_iter().find(is_wanted).unwrap()
}

const TWO: &str = "experiment.replications = 10\nscheduler.policies = ['mct', 'met']";

#[test]
fn nothing_is_tested_where_nothing_was_random() {
    for replications in [1, 12] {
        // `met` queues all four tasks on one machine: 40 s against 20 s.
        let lab = Lab::in_memory();
        let scenario = format!(
            "experiment.replications = {replications}\nmachines.count = 2\n\
             workload = {{ tasks = 4, work = 10 }}\nscheduler.policies = ['mct', 'met']"
        );
        let mut texts = vec![lab.try_run(&scenario).ok().out, findings(&lab)];
        texts.extend(
            lab.list("out/tables").iter().map(|name| lab.read(&format!("out/tables/{name}"))),
        );
        for text in texts {
            for claim in [
                "ignificantly",
                "Friedman",
                "Holm",
                "±",
                "\\pm",
                "95%",
                "\\*",
                "^{*}",
                "0*\n",
                "0* ",
            ] {
                assert!(!text.contains(claim), "{claim} in {text}");
            }
        }
        let columns = "ratio ratio_low wilcoxon_p holm_p effect_size friedman_p significant";
        assert_eq!(pick(&comparison(&lab, "met", "makespan_s"), columns).trim_end(), "2");
        assert_eq!(pick(&lab.rows("out/summary.csv")[1], "makespan_s_mean makespan_s_low"), "40 ");
        let latex = lab.read("out/tables/comparisons.tex");
        assert!(
            latex
                .lines()
                .any(|line| !line.starts_with('%') && line.contains("no intervals or tests"))
        );
    }
}

#[test]
fn a_difference_that_never_varies_has_no_test_beside_one_that_does() {
    let scenario = "experiment.replications = 10\nscheduler.policies = ['mct', 'met', 'olb']";
    let lab = with_runs(scenario, |run, replication| {
        let extra = [("mct", 0), ("met", 5), ("olb", 20 + replication)];
        let extra = extra.iter().find(|pair| pair.0 == run["policy"]).unwrap().1;
        set(run, "makespan_s", 50 + 3 * replication + extra);
    });
    assert_eq!(pick(&comparison(&lab, "met", "makespan_s"), "ratio_low holm_p significant"), "  ");
    // Ten losses of ten have the chance 2 / 2^10, and it is the only test of its family.
    assert_eq!(
        pick(&comparison(&lab, "olb", "makespan_s"), "holm_p significant"),
        "0.001953125 higher"
    );
    says(&findings(&lab), &["Significantly longer makespan than the baseline, mct: olb at"]);
}

#[test]
fn incomplete_runs_put_no_star_on_a_number_that_points_the_other_way() {
    let scenario = "experiment.replications = 20\nscheduler.policies = ['mct', 'met']";
    let lab = with_runs(scenario, |run, replication| match (run["policy"].as_str(), replication) {
        ("mct", _) => set(run, "makespan_s", 100),
        (_, 0..3) => set(run, "makespan_s", 50 + replication),
        _ => cut_short(run),
    });
    let row = comparison(&lab, "met", "makespan_s");
    assert!(
        number(&row, "holm_p") < 0.05
            && number(&row, "ratio") < 1.0
            && row["significant"].is_empty()
    );
    for table in ["summary", "comparisons"] {
        assert!(!lab.read(&format!("out/tables/{table}.md")).contains(" \\* |"));
        let latex = lab.read(&format!("out/tables/{table}.tex"));
        assert!(
            latex
                .lines()
                .any(|line| !line.starts_with('%')
                    && line.contains("17 of 40 runs did not complete"))
        );
    }
    assert!(!findings(&lab).contains("Significantly"));
    says(
        &findings(&lab),
        &[
            "met ranks worse than the baseline",
            "Completing most often gives the first place in makespan to mct",
        ],
    );
}

#[test]
fn no_star_stands_beside_an_interval_that_includes_1() {
    // 19 small losses and one great win: the test finds the losses, and the mean is near 1.
    let scenario = "experiment.replications = 20\nscheduler.policies = ['mct', 'met']";
    let lab = with_runs(scenario, |run, replication| match (run["policy"].as_str(), replication) {
        ("mct", _) => set(run, "makespan_s", 100),
        (_, 0) => set(run, "makespan_s", 60),
        _ => set(run, "makespan_s", 103),
    });
    let row = comparison(&lab, "met", "makespan_s");
    assert!(
        number(&row, "holm_p") < 0.01
            && number(&row, "ratio_low") < 1.0
            && number(&row, "ratio") > 1.0
    );
    assert!(!lab.read("out/tables/comparisons.md").contains(" \\* |"));
    assert!(!findings(&lab).contains("Significantly"));
}

#[test]
fn an_incomplete_run_keeps_its_counts() {
    // The first task is abandoned after 5 s, and so misses its deadline. The second ends at 16 s.
    let keys =
        "recovery.on_failure = 'abandon'\nworkload.deadline = 50\nscheduler.policies = ['mct']";
    let (lab, _) = case("m,0,5 m,6,100", "a,0,10 b,0,10", keys);
    let columns = "failures_mean lost_work_s_mean missed_mean makespan_s_mean flow_mean_s_mean";
    assert_eq!(pick(&lab.rows("out/summary.csv")[0], columns), "1 5 1  ");
    says(&lab.read("out/tables/summary.md"), &["| 0/1† | 1.00 | - | 1.00 | 5.00 |"]);
}

#[test]
fn missed_deadlines_come_first() {
    let lab = with_runs(TWO, |run, replication| {
        let is_baseline = run["policy"] == "mct";
        set(run, "missed", if is_baseline { 4 + replication % 2 * 2 } else { replication % 2 });
        set(run, "makespan_s", if is_baseline { 50 } else { 60 + replication });
    });
    let text = findings(&lab);
    says(
        &text,
        &[
            "The fewest missed deadlines are those of met: 0.50 ± 0.38, against 5.00 ± 0.75 for mct.",
        ],
    );
    assert!(text.find("missed").unwrap() < text.find("makespan").unwrap());
    says(&lab.read("out/tables/summary.md"), &["| Complete | Missed deadlines | Makespan (s) |"]);
    says(&lab.read("out/tables/comparisons.md"), &["Missed deadlines against mct", "| 0.100 "]);
    says(&lab.read("out/tables/comparisons-makespan.md"), &["Makespan against mct"]);
    let report = lab.read("out/report.html");
    assert!(report.find("figures/missed").unwrap() < report.find("figures/makespan").unwrap());
}

#[test]
fn one_that_misses_nothing_in_some_case_can_still_win() {
    let scenario = format!("{TWO}\ncase = [{{ name = 'a' }}, {{ name = 'b' }}]");
    let lab = with_runs(&scenario, |run, _| {
        let missed = if run["policy"] == "mct" { 4 } else { u8::from(run["case"] == "b") };
        set(run, "missed", missed);
    });
    says(
        &findings(&lab),
        &["Over 2 cases, the best mean rank by missed deadlines is that of met."],
    );
}

#[test]
fn the_oracle_is_a_yardstick_under_any_label() {
    for entries in [
        "scheduler.policies = ['mct', 'met']\nprediction.predictors = ['none', { name = 'oracle', label = 'seer' }]",
        "scheduler.policies = ['mct', 'met', { name = 'olb', label = 'seer', predictor = 'Oracle' }]",
    ] {
        let scenario = format!("{entries}\ncase = [{{ name = 'a' }}, {{ name = 'b' }}]");
        let lab = with_runs(&scenario, |run, _| {
            let makespan = match (run["predictor"].as_str(), run["policy"].as_str()) {
                ("none", "mct") => 100,
                ("none", _) => 80,
                _ => 10,
            };
            set(run, "makespan_s", makespan);
        });
        says(&findings(&lab), &["the shortest makespan is that of met", "reads the future"]);
        for name in lab.list("out/tables").iter().filter(|name| name.ends_with(".md")) {
            let table = lab.read(&format!("out/tables/{name}"));
            assert!(
                !table.lines().any(|line| line.contains("seer") && line.contains("**")),
                "{table}"
            );
        }
        for row in lab.rows("out/overall.csv").iter().filter(|row| row["measure"] == "makespan_s") {
            let expected = match (row["predictor"].as_str(), row["policy"].as_str()) {
                ("none", "mct") => "0.25 2",
                ("none", _) => "0 1",
                _ => " ",
            };
            assert_eq!(pick(row, "regret_worst mean_rank"), expected);
        }
        assert_eq!(lab.rows("out/figures/critical-difference.csv").len(), 2);
    }
}

#[test]
fn a_swept_parameter_has_a_best_value_and_no_average() {
    let scenario = "scheduler.policies = ['mct', 'dmect']\nsweep.'scheduler.policies.dmect.alpha' = [0.5, 1, 2]\n\
        table = [{ name = 'r', values = 'ratios', columns = 'scheduler.policies.dmect.alpha' }]";
    // On average `dmect` is the worse, and at its best it is the better.
    let lab = with_runs(scenario, |run, _| {
        let makespan =
            match (run["policy"].as_str(), run["scheduler.policies.dmect.alpha"].as_str()) {
                ("mct", _) => 100,
                (_, "1") => 80,
                (_, "2") => 160,
                _ => 400,
            };
        set(run, "makespan_s", makespan);
    });
    says(
        &findings(&lab),
        &[
            "is that of dmect [alpha = 1]",
            "dmect does best in makespan with alpha = 1: -50.0% against the next value, alpha = 2.",
        ],
    );
    let rows = lab.rows("out/overall.csv");
    let shown = rows[..4].iter().map(|row| {
        format!(
            "{} {:.1}",
            pick(row, "policy scheduler.policies.dmect.alpha points"),
            number(row, "ratio")
        )
    });
    assert_eq!(
        Vec::from_iter(shown),
        ["mct  1 1.0", "dmect 0.5 1 4.0", "dmect 1 1 0.8", "dmect 2 1 1.6"]
    );
    assert!(!lab.read("out/tables/r.md").contains("All"));
}

#[test]
fn the_best_fixed_policy_is_one_and_the_same_throughout() {
    let scenario = "scheduler.policies = ['mct', 'best-selection', { name = 'mct', label = 'saved', recovery.on_failure = 'suspend' }]\n\
        prediction.predictors = ['none', 'uptime']\nselector.candidates = ['mct', 'olb']";
    let lab = with_runs(scenario, |run, _| {
        let plain = if run["policy"] == "saved" { 50 } else { 100 };
        set(run, "makespan_s", if run["predictor"] == "none" { plain } else { plain * 4 / 5 });
    });
    let text = findings(&lab);
    says(
        &text,
        &[
            "The shortest mean makespan is that of saved (uptime)",
            "trails the best fixed policy, saved (uptime): makespan +100.0%.",
            "against the best of its candidates that were run, mct (uptime): +0.0%.",
        ],
    );
    assert_eq!(text.matches("best fixed policy").count(), 1);
}

#[test]
fn findings_from_one_instant_say_so() {
    let told = |keys: &str| {
        let (lab, _) = case(
            "m,0,9000",
            "a,0,10",
            &format!("scheduler.policies = ['mct']\ntrace.start = '1h'\n{keys}"),
        );
        [findings(&lab), lab.read("out/tables/summary.tex")].map(|text| {
            text.contains("1 h into the trace, so the results hold for that instant only")
        })
    };
    assert_eq!(told("experiment.replications = 3"), [true; 2]);
    assert_eq!(told("experiment.replications = 3\ntrace.start_spread = '10m'"), [false; 2]);
    assert_eq!(told(""), [false; 2]);
}

#[test]
fn a_headline_comes_with_what_outages_cost_and_what_is_won_back() {
    // A task of 10 s or 20 s fails 8 s into its time on `a`. The oracle takes `b`, which stays up.
    let lab = Lab::in_memory();
    lab.write("t.csv", "machine,start,end\na,0,8\nb,0,99");
    let reply = lab.try_run(
        "trace.file = 't.csv'\nworkload.tasks = 1\nscheduler.policies = ['mct', 'best-selection']\n\
         prediction = { predictors = ['none', 'right-now', 'oracle'], step = 1, history = 1 }\n\
         selector.candidates = ['mct', 'olb']\ntable = [{ headline = true }]\n\
         case = [{ name = 'Short', workload.work = 10 }, { name = 'Long', workload.work = 20 }]",
    );
    says(
        &reply.ok().out.replace("\n  ", " "),
        &[
            "Short: mct (none) has 1.0 failures a run, and loses 8.0 s of work. The oracle cuts makespan by 44%.",
            "Long: mct (none) has 1.0 failures a run, and loses 8.0 s of work. The oracle cuts makespan by 29%.",
            "Long: under mct, right-now does not change makespan, and does not change failures.",
            "Long: best-selection (none) always chooses mct, and matches the best fixed policy there, mct (none)",
        ],
    );
}

#[test]
fn every_value_gets_a_unit_that_shows_its_digits() {
    let row_with = |quick: f64| {
        let scenario =
            "scheduler.policies = ['mct']\ncase = [{ name = 'slow' }, { name = 'quick' }]";
        let lab = with_runs(scenario, |run, _| {
            let makespan = if run["case"] == "slow" { 6.0 * 86_400.0 } else { quick };
            set(run, "makespan_s", makespan);
        });
        lab.read("out/tables/cases.md")
    };
    says(&row_with(9000.0), &["Makespan (h)", "| mct | 144.00 | 2.50 |"]);
    says(&row_with(12.5), &["| mct | 6.00 d | 12.50 s |"]);
}

#[test]
fn a_policy_that_never_completes_gets_no_credit_for_failing_less() {
    let lab = with_runs(TWO, |run, replication| {
        let quits = run["policy"] == "met";
        set(run, "makespan_s", 100 + replication);
        set(run, "failures", if quits { 0 } else { 5 + replication });
        if quits {
            cut_short(run);
        }
    });
    assert_eq!(
        comparison(&lab, "met", "failures")["significant"],
        comparison(&lab, "mct", "failures")["significant"]
    );
    says(&findings(&lab), &["only because incomplete runs rank last"]);
}

#[test]
fn a_least_mean_that_the_paired_runs_dispute_is_no_clear_lead() {
    // met takes twice as long in nine replications, and saves 990 s in the tenth.
    let lab = with_runs(TWO, |run, replication| {
        let times = if replication == 0 { [2000, 1010] } else { [10, 20] };
        set(run, "makespan_s", times[usize::from(run["policy"] == "met")]);
    });
    says(&findings(&lab), &["is that of met", "So its lead is not clear."]);
}
