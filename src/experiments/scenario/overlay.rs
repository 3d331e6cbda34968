//! Lays a case over its scenario, or an entry's recovery over the scenario's.
//!
//! Tables are merged key by key. A key that is laid over also removes those that cannot stand beside
//! it, so that a case can name a `file` where the scenario has a `model`.

use toml::{Table, Value};

/// The settings whose table has one key, which names a distribution or a method.
const ONE_OF: [&str; 16] = [
    "share",
    "cores",
    "deadline",
    "output_size",
    "machine_down",
    "machine_up",
    "workflow",
    "work",
    "size",
    "speed",
    "up",
    "down",
    "short",
    "long",
    "arrivals",
    "etc",
];

/// The settings that the word "none" turns off.
const OPTIONAL: [&str; 9] = [
    "workload.deadline",
    "trace",
    "machines.capacity",
    "network",
    "recovery",
    "recovery.checkpoint",
    "recovery.copies",
    "recovery.speculation",
    "recovery.max_attempts",
];

const CAPACITY: &str = "machines.capacity";
const TRACE_FILE: &str = "file from only_seen end format columns time_unit date_order decimal bad_rows \
                          states initially overlaps rows probe load_threshold";
const MACHINES_FILE: &str = "file speeds_from unit_speed format columns decimal bad_rows";
const JOBS_FILE: &str = "file from length limit load parallel_jobs estimates dependencies format columns time_unit \
                         date_order decimal bad_rows extra_columns";

/// The keys that a dotted key with this value excludes: each table, with its keys between spaces.
fn excluded_by(key: &str, value: &Value) -> Vec<(&'static str, &'static str)> {
    let is = |name: &str| value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(name));
    let speeds = ("machines", "speed heterogeneity");
    let workflow = ("workload", "workflow repeat scale ccr");
    match key {
        "trace.file" => vec![("trace", "model machines up down"), ("machines", "count")],
        "trace.model" if is("renewal") => vec![("trace", TRACE_FILE)],
        "trace.model" => vec![("trace", TRACE_FILE), ("trace", "up down")],
        "trace.machines" => vec![("machines", "count")],
        "machines.count" => vec![("trace", "machines")],
        "machines.speed" | "machines.heterogeneity" => vec![speeds, ("machines", MACHINES_FILE)],
        "machines.file" => vec![speeds, ("machines", "speeds_from count"), ("trace", "machines")],
        "machines.speeds_from" => vec![speeds, ("machines", "file")],
        "machines.capacity" if value.get("model").is_some() => vec![(
            "machines.capacity",
            "file draw repeat probe columns time_unit date_order decimal bad_rows",
        )],
        "machines.capacity" if value.get("file").is_some() => {
            vec![("machines.capacity", "model share")]
        }
        "workload.file" => vec![("workload", "tasks work arrivals size etc"), workflow],
        "workload.deadline" => vec![("workload.columns", "deadline")],
        "workload.tasks" => vec![("workload", JOBS_FILE), workflow],
        "workload.workflow" => {
            let is_file = value.is_str()
                || value.as_array().is_some_and(|list| list.iter().all(Value::is_str));
            vec![
                ("workload", JOBS_FILE),
                ("workload", "tasks size output_size shared_inputs etc edges"),
                ("workload", if is_file { "work ccr" } else { "tasks" }),
            ]
        }
        "workload.work" => vec![("workload", JOBS_FILE), ("workload", "etc")],
        "workload.etc" => {
            let own = if value.is_str() { "work tasks" } else { "work" };
            vec![
                ("workload", JOBS_FILE),
                ("workload", own),
                workflow,
                speeds,
                ("machines", MACHINES_FILE),
            ]
        }
        "network.model" if is("delay") => {
            vec![("network", "server_up server_down machine_down machine_up cache")]
        }
        "network.model" => vec![("network", "bandwidth"), ("workload", "ccr")],
        "recovery.on_failure" if !is("restart") => vec![("recovery", "max_attempts")],
        "recovery.max_attempts" if !is_off(value) => vec![("recovery", "on_failure")],
        "recovery.copies" if value.get("when").is_some() => {
            let times_out = value["when"]
                .as_str()
                .is_some_and(|when| when.trim().eq_ignore_ascii_case("timeout"));
            vec![
                ("recovery.copies", if times_out { "risk" } else { "risk after" }),
                ("recovery", "speculation"),
            ]
        }
        "recovery.speculation" if !is_off(value) => vec![("recovery", "copies")],
        _ => Vec::new(),
    }
}

fn is_off(value: &Value) -> bool {
    value.as_bool() == Some(false)
        || value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("none"))
}

/// The value at a dotted key.
pub(super) fn get<'a>(table: &'a Table, key: &str) -> Option<&'a Value> {
    let mut steps = key.split('.');
    steps.clone().skip(1).try_fold(table.get(steps.next()?)?, |value, step| value.get(step))
}

/// Whether there was such a key.
pub(super) fn remove(table: &mut Table, key: &str) -> bool {
    match key.split_once('.') {
        Some((first, rest)) => table
            .get_mut(first)
            .and_then(Value::as_table_mut)
            .is_some_and(|inner| remove(inner, rest)),
        None => table.remove(key).is_some(),
    }
}

/// The dotted keys that cannot stand beside those of `over`, and that it does not give itself.
pub(super) fn displaced_by(over: &Table) -> Vec<String> {
    let tables = over.iter().filter_map(|(name, table)| Some((name, table.as_table()?)));
    let given = tables.flat_map(|(name, table)| {
        table.iter().map(move |(key, value)| (format!("{name}.{key}"), value))
    });
    let excluded = given.flat_map(|(key, value)| excluded_by(&key, value));
    let keys =
        excluded.flat_map(|(table, keys)| keys.split(' ').map(move |key| format!("{table}.{key}")));
    let turned_off = OPTIONAL.iter().filter(|key| get(over, key).is_some_and(is_off));
    keys.filter(|key| get(over, key).is_none())
        .chain(turned_off.map(|&key| key.to_owned()))
        .collect()
}

/// Whether a dotted key sets a parameter of another kind of distribution than the one that `over` gives.
pub(super) fn has_other_kind(over: &Table, key: &str) -> bool {
    let steps: Vec<&str> = key.split('.').collect();
    (1..steps.len()).any(|kind| {
        let given = get(over, &steps[..kind].join("."));
        ONE_OF.contains(&steps[kind - 1]) && given.is_some_and(|own| own.get(steps[kind]).is_none())
    })
}

/// The name of a file of shares stands for a table with just that key.
pub(super) fn capacity_as_table(value: &Value) -> Value {
    match value {
        Value::String(_) if is_off(value) => Table::new().into(),
        Value::String(_) => Table::from_iter([("file".to_owned(), value.clone())]).into(),
        other => other.clone(),
    }
}

pub(super) fn lay_over(table: &mut Table, over: &Table) {
    let mut over = over.clone();
    if get(table, CAPACITY).zip(get(&over, CAPACITY)).is_some_and(|(_, own)| !is_off(own)) {
        for table in [&mut *table, &mut over] {
            table["machines"]["capacity"] = capacity_as_table(&table["machines"]["capacity"]);
        }
    }
    let over = &over;
    merge(table, over);
    displaced_by(over).iter().for_each(|key| _ = remove(table, key));
}

fn merge(table: &mut Table, over: &Table) {
    for (key, value) in over {
        match (table.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(over))
                if !ONE_OF.contains(&key.as_str()) || inner.keys().eq(over.keys()) =>
            {
                merge(inner, over)
            }
            _ => _ = table.insert(key.clone(), value.clone()),
        }
    }
}

/// Removes the settings that are turned off, as in `trace = "none"`.
pub(super) fn drop_nones(table: &mut Table) {
    for key in OPTIONAL {
        if get(table, key).is_some_and(is_off) {
            remove(table, key);
        }
    }
}
