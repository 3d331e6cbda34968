//! `idlegrid predict` against the algorithms written out literally, and against the published figures.

use rand::RngExt;

use crate::support::{Lab, Row, data, number, pick, rows};
use crate::worlds::{one_of, stream};

/// Each earlier window's differences from the latest, with the sample after it; oldest first.
fn past_windows(history: &[bool], window: usize) -> Vec<(usize, bool)> {
    let present = &history[history.len() - window..];
    history
        .windows(window + 1)
        .map(|past| (past.iter().zip(present).filter(|(a, b)| a != b).count(), past[window]))
        .collect()
}

fn vote(votes: impl Iterator<Item = bool>, even: bool) -> bool {
    match votes.map(|up| if up { 1 } else { -1 }).sum::<i32>() {
        0 => even,
        sum => sum > 0,
    }
}

fn literal_jaccard(history: &[bool], window: usize, ties: &str) -> bool {
    let windows = past_windows(history, window);
    let least = windows.iter().map(|past| past.0).min().unwrap();
    let mut best = windows.iter().filter(|past| past.0 == least).map(|past| past.1);
    match ties {
        "oldest" => best.next().unwrap(),
        "newest" => best.next_back().unwrap(),
        _ => vote(best, history[history.len() - 1]),
    }
}

fn literal_bayes(history: &[bool], window: usize) -> bool {
    let present = &history[history.len() - window..];
    let score = |class: bool| {
        let rows: Vec<&[bool]> =
            history.windows(window + 1).filter(|row| row[window] == class).collect();
        let chance = |place: usize| {
            (rows.iter().filter(|row| row[place] == present[place]).count() + 1) as f64
                / (rows.len() + 2) as f64
        };
        if rows.is_empty() {
            0.0
        } else {
            (0..window).rev().fold((rows.len() + 1) as f64, |score, place| score * chance(place))
        }
    };
    if score(true) == score(false) { present[window - 1] } else { score(true) > score(false) }
}

fn literal(name: &str, history: &[bool], window: usize) -> bool {
    let present = history[history.len() - 1];
    match name {
        "right-now" => present,
        "voting" => vote((3..=9).map(|window| literal_jaccard(history, window, "majority")), false),
        "knn" => {
            let mut windows: Vec<_> = past_windows(history, window).into_iter().rev().collect();
            windows.sort_by_key(|past| past.0);
            vote(windows.iter().take(5).map(|past| past.1), present)
        }
        "bayes" => literal_bayes(history, window),
        ties => literal_jaccard(history, window, ties),
    }
}

#[test]
fn the_fast_predictors_equal_the_literal_ones() {
    for seed in 0..40 {
        let (rng, lab) = (&mut stream(seed), Lab::in_memory());
        let history = one_of(rng, &[20, 63, 64, 65, 130, 336]);
        let window = one_of(rng, &[1, 2, 3, 4, 6, 9, 10, 13, 40, 64]).min(history - 1);
        let machine = |_| {
            let (flips, mut up) =
                (one_of(rng, &[0.0, 0.004, 0.03, 0.2, 0.5]), rng.random_bool(0.5));
            (0..history + 90)
                .map(|_| {
                    up ^= rng.random_bool(flips);
                    up
                })
                .collect::<Vec<bool>>()
        };
        let machines: Vec<Vec<bool>> = (0..8).map(machine).collect();
        let line = |(name, samples): (usize, &Vec<bool>)| {
            format!(
                "m{name}{}\n",
                samples.iter().map(|&up| if up { ",1" } else { ",0" }).collect::<String>()
            )
        };
        lab.write("t.csv", machines.iter().enumerate().map(line).collect::<String>());
        let entry = |name: &str, label: &str, more: &str| {
            format!("{{ name = '{name}', label = '{label}', window = {window}{more} }},")
        };
        let entries = ["majority", "oldest", "newest"]
            .map(|ties| entry("jaccard", ties, &format!(", ties = '{ties}'")))
            .concat()
            + &entry("knn", "knn", "")
            + &entry("naive-bayes", "bayes", "");
        lab.write("s.toml", format!("trace = {{ file = 't.csv', probe = 60 }}\n[prediction]\nstep = 60\nhistory = '{history}m'\nlookahead = {}\npredictors = [{entries} {{ name = 'jaccard-voting', label = 'voting' }}]", 1 + seed % 2));
        lab.call("predict s.toml --out out --no-figures").ok();
        let correct = |name: &str, window: usize| {
            machines
                .iter()
                .flat_map(|samples| samples.windows(history + 1))
                .filter(|all| literal(name, &all[..history], window) == all[history])
                .count()
        };
        for row in lab.rows("out/accuracy.csv") {
            assert_eq!(
                pick(&row, "correct predictions"),
                format!("{} 720", correct(&row["predictor"], window)),
                "seed {seed}, {}",
                row["predictor"]
            );
        }
        for row in lab.rows("out/windows.csv") {
            assert_eq!(
                number(&row, "correct") as usize,
                correct(&row["predictor"], number(&row, "window") as usize),
                "seed {seed}, {row:?}"
            );
        }
    }
}

#[test]
fn a_strict_daily_cycle_is_learnt_and_right_now_misses_each_change() {
    let lab = Lab::new();
    let days: String =
        (0..21).map(|day| format!(" {} {}", day * 86_400 + 57_600, (day + 1) * 86_400)).collect();
    lab.write("t.avt", format!("m 21{days}")).write("s.toml", "trace.file = 't.avt'\nprediction.predictors = [{ name = 'jaccard', window = 24, label = 'day' }, 'oracle']");
    lab.call("predict s.toml --out out").ok();
    // Seven days are scored, each with two changes.
    let scores: Vec<String> = lab
        .rows("out/accuracy.csv")
        .iter()
        .map(|row| pick(row, "predictor correct predictions outage_recall"))
        .collect();
    assert_eq!(scores, ["right-now 154 168 0", "day 168 168 100", "oracle 168 168 100"]);
    assert!(
        lab.rows("out/survival.csv")
            .iter()
            .all(|row| (row["predictor"] == "oracle") == (row["brier"] == "0"))
    );
    let drawn = lab.read("out/figures/lookahead.svg");
    std::fs::remove_dir_all(lab.path("out/figures")).unwrap();
    lab.call("plot out").ok();
    assert_eq!(lab.read("out/figures/lookahead.svg"), drawn);
    lab.call("predict s.toml --set prediction.history=3w").fails(2, &["leaves nothing to predict"]);
}

#[test]
fn a_generated_file_is_the_models_trace_and_stays_labelled() {
    let lab = Lab::new();
    let score = |trace: &str| {
        lab.write("s.toml", format!("trace = {{ {trace} }}\nprediction = {{ predictors = ['jaccard'], horizons = [], windows = [] }}")).call("predict s.toml --out out --no-figures").ok();
        let row = lab.rows("out/accuracy.csv").remove(1);
        assert!(row["trace"].starts_with("synthetic"));
        pick(&row, "correct predictions")
    };
    for file in ["t.avt", "t.csv"] {
        lab.call(&format!("generate microsoft --machines 30 --out {file}")).ok();
        assert_eq!(score(&format!("file = '{file}'")), score("model = 'microsoft', machines = 30"));
    }
}

#[test]
fn a_missing_published_trace_says_where_to_get_it() {
    Lab::new()
        .write("s.toml", "trace.file = 'microsoft.avt'")
        .call("predict s.toml")
        .fails(2, &["availability-0.3.tar.bz2"]);
}

fn study(scenario: &str, file: &str) -> Vec<Row> {
    let lab = Lab::new();
    lab.write("s.toml", scenario).call("predict s.toml --out out --no-figures").ok();
    lab.rows(&format!("out/{file}.csv"))
}

const PAPER_ONLY: &str = "[prediction]\nlookahead = 1\nhorizons = []\nwindows = []";

#[test]
fn the_models_are_calibrated() {
    let microsoft = study(
        &format!(
            "trace = {{ model = 'microsoft', machines = 5000 }}\n{PAPER_ONLY}\npredictors = ['jaccard']"
        ),
        "accuracy",
    );
    assert!(
        (97.3..98.0).contains(&number(&microsoft[0], "acc_avg"))
            && (78.0..88.0).contains(&number(&microsoft[1], "acc_95")),
        "{microsoft:?}"
    );
    let planetlab = study(
        &format!("trace.model = 'planetlab'\n{PAPER_ONLY}\npredictors = ['jaccard']"),
        "accuracy",
    );
    assert!((99.3..99.8).contains(&number(&planetlab[0], "acc_avg")), "{planetlab:?}");
}

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn the_counts_on_skype_are_met_exactly() {
    for expected in rows(&data("expected/skype-prediction.csv")) {
        let entry = match expected["predictor"].as_str() {
            "jaccard" => format!(
                "{{ name = 'jaccard', window = {}, ties = '{}' }}",
                expected["window"], expected["ties"]
            ),
            "jaccard-voting" => {
                format!("{{ name = 'jaccard-voting', ties = '{}' }}", expected["ties"])
            }
            name => format!("'{name}'"),
        };
        let found = study(
            &format!(
                "trace.file = {:?}\n{PAPER_ONLY}\npredictors = [{entry}]",
                data("traces/skype.avt")
            ),
            "accuracy",
        )
        .pop()
        .unwrap();
        assert_eq!(
            pick(&found, "correct predictions"),
            pick(&expected, "correct predictions"),
            "{entry}"
        );
        assert!((number(&found, "acc_95") - number(&expected, "acc_95")).abs() < 1e-4, "{entry}");
    }
}

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn best_effort_has_the_lowest_brier_score_but_for_the_oracle() {
    for trace in [
        format!("file = {:?}", data("traces/skype.avt")),
        "model = 'microsoft', machines = 1000".to_owned(),
        "model = 'planetlab'".to_owned(),
    ] {
        let scores = study(
            &format!(
                "trace = {{ {trace} }}\nprediction = {{ lookahead = 1, windows = [], horizons = ['6h', '24h'] }}"
            ),
            "survival",
        );
        for horizon in ["21600", "86400"] {
            let mut ranked: Vec<&Row> =
                scores.iter().filter(|row| row["horizon_s"] == horizon).collect();
            ranked.sort_by(|a, b| number(a, "brier").total_cmp(&number(b, "brier")));
            assert_eq!(
                [&ranked[0]["predictor"], &ranked[1]["predictor"]],
                ["oracle", "best-effort"],
                "{trace}, {horizon}"
            );
        }
    }
}

#[test]
#[ignore = "needs IDLEGRID_DATA"]
fn forecasts_pay_on_skype() {
    let targets = [
        ("light", [[1.02, 0.70, 0.70], [0.78, 0.60, 0.55]]),
        ("busy", [[1.02, 0.90, 0.85], [0.76, 0.95, 0.85]]),
    ];
    for (load, limits) in targets {
        let lab = Lab::new();
        lab.call(&format!(
            "run {} --out out --no-figures",
            data(&format!("../scenarios/skype-{load}.toml")).display()
        ))
        .ok();
        let comparisons = lab.rows("out/comparisons.csv");
        for (policy, limits) in ["min-min", "max-min"].into_iter().zip(limits) {
            for (measure, limit) in
                ["makespan_s", "failures", "lost_work_s"].into_iter().zip(limits)
            {
                let row = comparisons
                    .iter()
                    .find(|row| {
                        pick(row, "policy predictor measure")
                            == format!("{policy} jaccard {measure}")
                    })
                    .unwrap();
                assert!(
                    number(row, "predictor_ratio") <= limit
                        && number(row, "complete_pairs") > 1990.0,
                    "{load}: {row:?}"
                );
            }
        }
    }
}
