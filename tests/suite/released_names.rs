//! Every command, flag, scenario key and word that a release took is still there.
//!
//! To list those of a further release, run this once in its checkout, with `IDLEGRID_PIN` set.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Lab, project};

/// Deeper keys are those of distributions.
const DEEPEST: usize = 3;

/// Adds the keys below `path`, and the words that it may be.
fn add_keys(names: &mut BTreeSet<String>, schema: &Value, node: &Value, path: &str) {
    if let Some(target) = node["$ref"].as_str() {
        add_keys(names, schema, schema.pointer(&target[1..]).unwrap(), path);
    }
    let forms = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| node[key].as_array());
    forms.flatten().for_each(|form| add_keys(names, schema, form, path));
    // Lists may hold lists without end.
    if let Some(item) = node.get("items").filter(|_| !path.ends_with("[]")) {
        add_keys(names, schema, item, &format!("{path}[]"));
    }
    let words = node["enum"].as_array().into_iter().flatten().chain(node.get("const"));
    names.extend(words.filter_map(Value::as_str).map(|word| format!("{path} = {word}")));
    let keys = node["properties"].as_object().filter(|_| path.split('.').count() < DEEPEST);
    for (key, inner) in keys.into_iter().flatten().filter(|_| path != "case[]") {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        add_keys(names, schema, inner, &path);
        names.insert(path);
    }
}

fn names() -> BTreeSet<String> {
    let (lab, mut names) = (Lab::new(), BTreeSet::new());
    let schema = lab.call("schema").json();
    add_keys(&mut names, &schema, &schema, "");
    for command in lab.commands() {
        let help = lab.call(&format!("{command} --help")).ok().out;
        let options = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
        let flags = options.filter_map(|line| line.split(' ').find(|word| word.starts_with("--")));
        names.extend(flags.map(|flag| format!("idlegrid {command} {flag}")));
    }
    names
}

#[test]
fn no_name_is_gone() {
    let names = names();
    let own = project(&format!("tests/released/{}-names.txt", env!("CARGO_PKG_VERSION")));
    if std::env::var_os("IDLEGRID_PIN").is_some() && !own.exists() {
        fs::write(own, String::from_iter(names.iter().map(|name| format!("{name}\n")))).unwrap();
    }
    let released = fs::read_to_string(project("tests/released/0.2.0-names.txt")).unwrap();
    let gone = Vec::from_iter(released.lines().filter(|&name| !names.contains(name)));
    assert!(gone.is_empty(), "{gone:#?}");
}
