//! What each release stored still opens, and its runs still come out the same.

use crate::support::{Lab, Row};

#[test]
fn format_1_opens_whole() {
    let lab = Lab::of_stored("v1");
    assert!(lab.call("verify run").ok().out.contains("all match"));
    for (folder, figure) in
        [("run", "makespan"), ("run", "gantt"), ("predict", "accuracy"), ("select", "confusion")]
    {
        lab.call(&format!("plot {folder} --set figures.formats=[]")).ok();
        assert!(!lab.rows(&format!("{folder}/figures/{figure}.csv")).is_empty());
    }
    assert!(lab.call("rules select/selector.json").ok().out.contains("then "));
}

#[test]
fn what_version_0_2_0_added_opens_whole() {
    let lab = Lab::of_stored("0.2.0");
    let stored = ["summary", "overall", "workflows"].map(|name| format!("run/{name}.csv"));
    let before = stored.clone().map(|file| lab.rows(&file));
    assert!(lab.call("verify run").ok().out.contains("all match"));
    lab.call("plot run --set figures.formats=[]").ok();
    for figure in ["cases", "graph", "server", "gantt"] {
        assert!(!lab.rows(&format!("run/figures/{figure}.csv")).is_empty());
    }
    for (file, before) in stored.iter().zip(before) {
        // Later versions may add rows and columns.
        let now = lab.rows(file);
        let is_kept = |old: &Row| {
            now.iter().any(|new| old.iter().all(|(key, own)| new.get(key) == Some(own)))
        };
        assert!(before.iter().all(is_kept), "{file}");
    }
}

#[test]
fn so_does_its_selector_that_learnt_from_outcomes() {
    let (lab, model) = (Lab::of_stored("0.2.0"), "selector/selectors/ep-nnge_none.json");
    assert!(lab.call("verify selector").ok().out.contains("all match"));
    assert!(lab.call(&format!("rules {model}")).ok().out.contains("then "));
    lab.call(&format!("run selector.toml --out again --no-figures --set selector.model={model}"))
        .ok();
    assert_eq!(lab.rows("again/choices.csv"), lab.rows("selector/choices.csv"));
}

#[test]
#[ignore = "needs Python"]
fn so_does_a_policy_on_its_python_helper() {
    let lab = Lab::of_stored("0.2.0");
    assert!(lab.call("verify external --allow-exec").ok().out.contains("all match"));
}
