//! Tables and labels, and tables and figures on the pages of a paper.

use crate::cases::two_cases;
use crate::support::{Lab, project};

/// The header and the rows of a table in Markdown.
fn lines(lab: &Lab, name: &str) -> Vec<String> {
    let text = lab.read(&format!("out/tables/{name}.md"));
    let rows = text.lines().filter(|line| line.starts_with("| ") && !line.contains(":--"));
    rows.map(|line| line.trim_matches(['|', ' ']).to_owned()).collect()
}

#[test]
fn one_table_covers_all_cases() {
    assert_eq!(
        lines(&two_cases(""), "cases"),
        [
            "Policy | one | six",
            "round-robin | 12.00 | 36.00",
            "met | **6.00** | 36.00",
            "mct | **6.00** | **24.00**"
        ]
    );
}

#[test]
fn a_table_takes_its_rows_columns_and_digits_from_the_scenario() {
    let lab = two_cases(
        "figures.labels = { makespan = 'Time', mct = 'Ours' }\n\
         [[table]]\nname = 'turned'\nmeasures = ['makespan', 'failures']\ncolumns = 'policy'\ndigits = 0\nfilter.policy = ['mct', 'met']\norder = ['six']\n\
         [[table]]\nvalues = 'ratios'\ndigits = 2\norder = 'ascending'",
    );
    assert_eq!(
        lines(&lab, "turned"),
        [
            "Measure | Case | Ours | met",
            "Time (s) | six | **24** | 36",
            "Time (s) | one | 6 | 6",
            "Failures | six | 0 | 0",
            "Failures | one | 0 | 0"
        ]
    );
    assert_eq!(
        lines(&lab, "table-2"),
        [
            "Policy | one | six | All",
            "Ours | **0.50** | **0.67** | 0.58",
            "met | **0.50** | 1.00 | 0.71",
            "round-robin | 1.00 | 1.00 | 1.00"
        ]
    );
    lab.write("f.toml", "[[table]]\ncolumns = 'cases'")
        .call("plot out --scenario f.toml")
        .fails(2, &["f.toml:2:", "did you mean `case`?"]);
}

const RECOVERIES: &str = "sweep.recovery = [{ on_failure = 'restart' }, { on_failure = 'suspend' }, \
    { checkpoint = { every = '1h', cost = '1m' } }, { copies = { when = 'tail', max = 2 } }]\n";

#[test]
fn swept_tables_are_shown_in_words_or_by_their_labels() {
    let lab = Lab::new();
    lab.write("s.toml", format!(
        "workload = {{ tasks = 1, work = 1 }}\nscheduler.policies = ['mct']\n{RECOVERIES}\
         [figures]\nformats = ['svg']\nlabels = {{ '{{on_failure=\"suspend\"}}' = 'Paused', 'on_failure restart' = 'Anew' }}"
    )).call("run s.toml --out out").ok();
    assert_eq!(
        lines(&lab, "sweep")[0],
        "Policy | Anew | Paused | checkpoint every 1h, cost 1m | copies when tail, max 2"
    );
    let figure = lab.read("out/figures/makespan.svg");
    assert!(figure.contains("Paused") && !figure.contains('{'));
}

#[test]
fn a_label_that_matches_nothing_is_an_error() {
    let (lab, start) = (
        Lab::new(),
        "workload = { tasks = 1, work = 1 }\nscheduler.policies = ['min-min', 'olb']\n",
    );
    for keys in [
        "figures.labels.min-mni = 'x'",
        "figures.colours.min-mni = 'red'",
        "figure = [{ labels.min-mni = 'x' }]",
        "table = [{ labels.min-mni = 'x' }]",
    ] {
        lab.write("s.toml", format!("{start}{keys}"))
            .call("check s.toml")
            .fails(2, &["s.toml:3:", "did you mean `min-min`?"]);
    }
    // It did match before --set took its policy away.
    lab.write("s.toml", format!("{start}figures.labels.olb = 'x'"));
    lab.call("run s.toml --out out --no-figures --set scheduler.policies=mct")
        .fails(0, &["`olb` matches no"]);
    lab.call("plot out --set figures.formats=[]").fails(0, &["`olb` matches no"]);
    lab.call("plot out --set figures.labels.mtc=x").fails(2, &["--set", "`mtc` matches no"]);
}

/// Sets all tables and figures of the folder `out` in a class, and returns the text of the pages.
fn typeset(lab: &Lab, class: &str) -> String {
    let float = |folder: &str, ending: &str, form: &str| -> String {
        let files =
            lab.list(&format!("out/{folder}")).into_iter().filter(|name| name.ends_with(ending));
        files.map(|name| form.replace("FILE", &format!("out/{folder}/{name}"))).collect()
    };
    // They must fit without being scaled.
    let tables =
        float("tables", ".tex", "{\\let\\resizebox\\undefined\\input{FILE}}\n\n\\bigskip\n");
    let figures = float("figures", ".pdf", "\\noindent\\includegraphics{FILE}\n\n");
    lab.write("paper.tex", format!("\\documentclass{class}\\usepackage{{booktabs,graphicx}}\\begin{{document}}\\title{{T}}\\maketitle\\raggedbottom\n{tables}{figures}\\end{{document}}"));
    let text = lab.shell("pdflatex -halt-on-error paper.tex >&2; pdftotext paper.pdf -").ok().out;
    let log = String::from_utf8_lossy(&std::fs::read(lab.path("paper.log")).unwrap()).into_owned();
    let faults: Vec<&str> = log
        .lines()
        .filter(|line| line.contains("Overfull") || line.contains("Missing character"))
        .collect();
    assert!(faults.is_empty() && tables.len() > 1 && figures.len() > 1, "{class}: {faults:#?}");
    text
}

#[test]
#[ignore = "needs pdflatex, IEEEtran, acmart and Poppler"]
fn every_usual_table_and_figure_fits_a_column_of_ieee_and_of_acm() {
    let labels = [
        "<b>",
        "a_b & 50%",
        "=1+1",
        "Frîncu’s α",
        "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
        "A policy with a name that goes on and on and on",
    ];
    let entries: String =
        labels.iter().map(|label| format!("{{ name = 'mct', label = '{label}' }},")).collect();
    let awkward = format!(
        "trace = {{ model = 'microsoft', machines = 8 }}\nmachines.heterogeneity = 2\nworkload.work.uniform = ['2h', '30h']\n\
         scheduler.policies = [{entries} {{ name = 'dmect', alpha = 2 }}]\nprediction.predictors = ['none', 'twiddled-history']\n\
         {RECOVERIES}sweep.workload.tasks = [10, 200]"
    );
    let shipped =
        |name: &str| std::fs::read_to_string(project(&format!("scenarios/{name}.toml"))).unwrap();
    for (command, scenario, sets) in [
        ("run", shipped("microsoft"), "--set experiment.replications=8 --set selector.cases=12"),
        ("run", shipped("compare"), "--set experiment.replications=12"),
        ("run", awkward.clone(), "--set experiment.replications=10"),
        ("predict", shipped("predict"), "--set trace.sample=20"),
        ("select", shipped("select"), "--set selector.cases=12"),
    ] {
        let lab = Lab::new();
        lab.write("s.toml", &scenario)
            .call(&format!("{command} s.toml --out out --no-figures {sets}"))
            .ok();
        for (class, width) in [
            ("[conference]{IEEEtran}", "ieee-column"),
            ("[sigconf,nonacm,balance=false]{acmart}", "acm-column"),
        ] {
            lab.call(&format!(
                "plot out --set figures.width={width} --set figures.formats=['pdf']"
            ))
            .ok();
            let text = typeset(&lab, class);
            assert!(
                scenario != awkward
                    || ["<b>", "b & 50%", "=1+1", "’s"].iter().all(|label| text.contains(label)),
                "{text}"
            );
        }
    }
}
