//! What was stored in each released format still opens, and its runs still come out the same.

use crate::support::{Lab, project};

#[test]
fn format_1_opens_whole() {
    let lab = Lab::new();
    lab.shell(&format!("cp -r {:?}/. .", project("tests/stored/v1"))).ok();
    assert!(lab.call("verify run").ok().out.contains("all match"));
    for (folder, figure) in
        [("run", "makespan"), ("run", "gantt"), ("predict", "accuracy"), ("select", "confusion")]
    {
        lab.call(&format!("plot {folder} --set figures.formats=[]")).ok();
        assert!(!lab.rows(&format!("{folder}/figures/{figure}.csv")).is_empty());
    }
    assert!(lab.call("rules select/selector.json").ok().out.contains("then "));
}
