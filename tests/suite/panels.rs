//! The usual figures of cases and sweeps are fit for a paper.

use crate::findings::{set, with_runs};
use crate::support::{Lab, number};

const POLICIES: &str =
    "experiment.replications = 2\nscheduler.policies = ['max-min', 'min-min', 'sufferage', 'mct']";

fn cases(count: usize) -> String {
    let tables: String =
        (0..count).map(|case| format!("{{ name = 'Case number {case}' }},")).collect();
    format!("case = [{tables}]")
}

/// Draws the figures of a folder as SVG, and returns one.
fn svg(lab: &Lab, name: &str) -> String {
    if !lab.path("out/figures/makespan.svg").exists() {
        lab.call("plot out --set figures.formats=['svg']").ok();
    }
    lab.read(&format!("out/figures/{name}.svg"))
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap()
}

fn texts(svg: &str) -> Vec<&str> {
    svg.split("\n</text>").filter_map(|part| part.rsplit_once(">\n")).map(|parts| parts.1).collect()
}

#[track_caller]
fn assert_no_taller_than_wide(lab: &Lab) {
    svg(lab, "makespan");
    for name in lab.list("out/figures").iter().filter_map(|file| file.strip_suffix(".svg")) {
        let picture = svg(lab, name);
        let [width, height] = ["width", "height"]
            .map(|side| attribute(&picture, side).trim_end_matches("in").parse::<f64>().unwrap());
        assert!(height <= width, "{name} is {height} by {width}");
    }
}

#[test]
fn each_case_has_a_panel_with_its_own_scale() {
    let scenario =
        format!("{POLICIES}\nprediction.predictors = ['none', 'uptime', 'oracle']\n{}", cases(3));
    let lab = with_runs(&scenario, |run, replication| {
        let size = if run["case"].ends_with('0') { 4 } else { 90 };
        set(run, "makespan_s", size + replication);
    });
    let picture = svg(&lab, "makespan");
    let texts = texts(&picture);
    assert_eq!(texts.iter().filter(|&&text| text == "0").count(), 3);
    // Each policy is named once, and the small case has ticks of its own.
    assert_eq!(texts.iter().filter(|&&text| text == "sufferage").count(), 1);
    assert!(
        ["5", "100", "oracle (yardstick)"].iter().all(|text| texts.contains(text)),
        "{texts:?}"
    );
    assert_eq!(lab.rows("out/figures/makespan.csv").len(), 3 * 4 * 3);
    assert_no_taller_than_wide(&lab);
}

#[test]
fn six_cases_still_fit_a_square() {
    let scenario = format!("{POLICIES}\nprediction.predictors = ['none', 'uptime']\n{}", cases(6));
    assert_no_taller_than_wide(&with_runs(&scenario, |run, replication| {
        set(run, "makespan_s", 9 + replication)
    }));
}

#[test]
fn a_sweep_has_its_axis_in_words_and_hides_no_line() {
    let scenario = format!("{POLICIES}\nsweep.workload.estimate_error = [0, 0.5]\n{}", cases(2));
    // All four policies do the same.
    let lab = with_runs(&scenario, |run, replication| set(run, "makespan_s", 20 + replication));
    let picture = svg(&lab, "makespan-by-workload-estimate-error");
    assert!(texts(&picture).contains(&"Error of estimates") && !picture.contains("estimate_error"));
    // Four bands would merge, so there is none.
    assert!(!picture.contains("opacity"));
    // The lines are the only strokes of 1 point, which is 20 units: four in the legend, and four in each panel.
    let lines = picture.lines().filter(|line| line.contains("stroke-width=\"20\"")).skip(4);
    let level = |line| attribute(line, "points").split([',', ' ']).nth(1).unwrap().parse().unwrap();
    let levels: Vec<f64> = lines.map(level).collect();
    assert_eq!(levels.len(), 8);
    assert!(levels[..4].windows(2).all(|pair| (pair[1] - pair[0]).abs() >= 20.0), "{levels:?}");
    assert_no_taller_than_wide(&lab);
}

#[test]
fn a_long_axis_of_ranks_has_its_ticks() {
    let scenario = format!("prediction.predictors = ['none', 'right-now']\n{}", cases(2));
    let picture = svg(&with_runs(&scenario, |_, _| {}), "critical-difference");
    let ticks: Vec<usize> = texts(&picture).iter().filter_map(|text| text.parse().ok()).collect();
    // Seven policies with two predictors have ranks from 1 to 14.
    assert!(ticks.len() >= 4 && ticks[0] == 1 && ticks[ticks.len() - 1] >= 12, "{ticks:?}");
}

#[test]
fn panels_can_be_of_a_swept_key_or_turned_off() {
    let scenario = format!(
        "scheduler.policies = ['mct']\nsweep.machines.count = [1, 2, 3]\n{}\n\
         figure = [{{ name = 'a', panels = 'machines.count' }}, {{ name = 'b', panels = 'none' }}]",
        cases(2)
    );
    let lab = with_runs(&scenario, |_, _| {});
    let counts = |name| {
        let rows = lab.rows(&format!("out/figures/{name}.csv"));
        Vec::from_iter(rows.iter().map(|row| number(row, "machines.count")))
    };
    assert_eq!((counts("a"), counts("b")), (vec![1.0, 2.0, 3.0], vec![1.0]));
    lab.write("f.toml", "[[figure]]\npanels = 'policy'")
        .call("plot out --scenario f.toml")
        .fails(2, &["f.toml:2:", "panels need cases or a key of [sweep]"]);
}
