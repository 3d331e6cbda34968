//! Restyling figures.

use crate::cases::two_cases;
use crate::support::{Lab, number, pick, project};

/// The cases as a figure `f` in SVG, under some keys of `[figures]` and of `[[figure]]`.
fn drawn(lab: &Lab, common: &str, own: &str) -> String {
    lab.write(
        "f.toml",
        format!("[figures]\nformats = ['svg']\n{common}\n[[figure]]\nname = 'f'\n{own}"),
    );
    lab.call("plot out --scenario f.toml").ok();
    lab.read("out/figures/f.svg")
}

/// Where a text stands, from the left and from the top.
fn place(svg: &str, text: &str) -> [f64; 2] {
    let element = svg
        .split("<text")
        .find(|element| element.contains(&format!(">\n{text}\n</text>")))
        .unwrap();
    [" x=\"", " y=\""]
        .map(|key| element.split(key).nth(1).unwrap().split('"').next().unwrap().parse().unwrap())
}

#[test]
fn the_bars_of_a_case_are_ratios_within_it() {
    let lab = two_cases("");
    drawn(&lab, "order.case = ['six']", "kind = 'cases'\nfilter.policy = ['met', 'mct']");
    let rows = lab.rows("out/figures/f.csv");
    let shown: Vec<String> = rows
        .iter()
        .map(|row| format!("{} {:.3}", pick(row, "case policy"), number(row, "ratio")))
        .collect();
    assert_eq!(shown, ["six met 1.000", "six mct 0.667", "one met 0.500", "one mct 0.500"]);
    let ranks = lab.rows("out/figures/critical-difference.csv");
    // With one replication there are ranks, but no test.
    assert_eq!(pick(&ranks[0], "policy mean_rank critical_difference"), "mct 1.25 ");
}

#[test]
fn colours_limits_and_the_legends_place_follow_the_scenario() {
    let lab = two_cases("");
    let svg = drawn(&lab, "colours.round-robin = '#123456'", "kind = 'cases'\nx_max = 0.8");
    assert!(svg.contains("#123456") && svg.contains("→1.00") && !svg.contains(">\n1.0\n<"));
    assert!(place(&svg, "met")[1] < place(&svg, "one")[1]);
    let below = drawn(&lab, "legend = 'bottom'", "kind = 'cases'");
    assert!(place(&below, "met")[1] > place(&below, "six")[1]);
    assert!(!drawn(&lab, "", "kind = 'cases'\nlegend = 'none'").contains(">\nmet\n<"));
    assert_ne!(
        drawn(&lab, "markers.met = 'star'", "kind = 'ratios'"),
        drawn(&lab, "", "kind = 'ratios'")
    );
    for (keys, cause) in [
        ("figures.colours.met = 'reddish'", "no solid colour"),
        ("figures.font = 'No Such Font'", "this system has no font"),
        ("figures.font = './f.toml'", "no TrueType or OpenType font"),
        ("figure = [{ x_min = 2, x_max = 1 }]", "above the minimum"),
        ("figure = [{ kind = 'heatmap', x_min = 2 }]", "no use for this key"),
        ("figures.order.case = ['seven']", "unknown case"),
    ] {
        lab.write("f.toml", keys)
            .call("plot out --scenario f.toml")
            .fails(2, &["f.toml:1:", cause]);
    }
}

#[test]
fn sweep_points_share_their_draws_and_so_add_no_rankings() {
    let lab = Lab::new();
    lab.run("experiment.replications = 4\nmachines.heterogeneity = 2\nworkload.work.uniform = [1, 9]\nscheduler.policies = ['mct', 'met']\nsweep.workload.tasks = [2, 3, 4]");
    // Demšar's q is 1.96 for two, and the root of 2 × 3 / (6 × 4) is a half.
    assert!(drawn(&lab, "", "kind = 'critical-difference'").contains("0.98"));
}

#[test]
fn bands_can_be_turned_off() {
    let lab = Lab::new();
    lab.run("experiment.replications = 3\nworkload.work.uniform = [1, 9]\nscheduler.policies = ['mct']\nsweep.workload.tasks = [1, 2]");
    assert!(drawn(&lab, "", "kind = 'lines'").contains("opacity=\"0.18\""));
    let bare = drawn(&lab, "bands = false", "kind = 'lines'");
    assert!(!bare.contains("opacity") && !bare.contains("intervals"));
}

#[test]
fn a_font_comes_from_a_file_beside_the_scenario() {
    let lab = two_cases("");
    lab.write(
        "fonts/mine.ttf",
        std::fs::read(project("src/presentation/chart/LiberationSerif-Regular.ttf")).unwrap(),
    );
    let svg = drawn(&lab, "font = 'fonts/mine.ttf'", "");
    assert!(
        svg.contains("font-family=\"Liberation Serif") && svg == drawn(&lab, "font = 'serif'", "")
    );
}

#[test]
fn the_report_does_not_depend_on_the_browser_having_a_chosen_font() {
    let lab = two_cases("figures.formats = []");
    lab.call("plot out").ok();
    let usual = lab.read("out/report.html");
    lab.call("plot out --set figures.font=serif").ok();
    let serif = lab.read("out/report.html");
    assert!(usual.contains("<text") && !serif.contains("<text") && serif.contains("<path"));
    assert_eq!(serif.matches("<svg").count(), usual.matches("</svg>").count());
}

#[test]
fn a_usual_figure_with_nothing_to_show_is_left_out() {
    let lab = Lab::new();
    let scenario = "workload = { tasks = 3, work = 1 }\nscheduler.policies = ['best-selection']\nfigures.formats = []";
    lab.write("s.toml", scenario).call("run s.toml --out out").ok();
    assert_eq!(lab.list("out/figures"), ["flow.csv", "gantt.csv", "makespan.csv"]);
}

#[test]
#[ignore = "needs the font WenQuanYi Micro Hei, and Poppler"]
fn a_font_of_the_system_gives_chinese() {
    let lab = two_cases("figures.labels.mct = '调度'");
    lab.call("plot out").fails(0, &["has no `调`", "figures.font"]);
    let reply = lab.shell("idlegrid plot out --set 'figures.font=[\"serif\", \"WenQuanYi Micro Hei\"]'; pdffonts out/figures/cases.pdf; pdftotext out/figures/cases.pdf -").ok();
    assert!(
        ["WenQuanYiMicroHei", "LiberationSerif", "调度"]
            .iter()
            .all(|part| reply.out.contains(part))
            && !reply.err.contains("has no")
    );
}
