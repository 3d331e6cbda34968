//! `[[case]]`: named sets of keys that are laid over the scenario. In results, a case is one more swept key.

use toml::{Table, Value};

use super::document::{Fault, plain_key};
use super::entry::UNSWEPT;
use super::{overlay, sweep};
use crate::base::error::{folded, quoted};

/// The key of the list, and the column that names a run's case.
pub(crate) const CASE: &str = "case";

/// The keys that hold for a whole experiment.
const COMMON: [&str; 6] = [CASE, "sweep", "figures", "figure", "table", "experiment.name"];

pub(super) struct Case {
    pub(super) name: String,
    position: usize,
    keys: Table,
}

/// Takes the cases out of a scenario. The `overrides` of `--set` hold in them too.
pub(super) fn take(scenario: &mut Table, overrides: &[String]) -> Result<Vec<Case>, Fault> {
    let list = match scenario.remove(CASE) {
        None => return Ok(Vec::new()),
        Some(Value::Array(list)) if !list.is_empty() => list,
        Some(_) => return Err(Fault::at(CASE, "write each case under a line [[case]]")),
    };
    let (mut cases, mut names) = (Vec::new(), std::collections::HashSet::new());
    for (position, value) in list.into_iter().enumerate() {
        let within = |fault: Fault| fault.within(&format!("{CASE}.{position}"));
        let mut case = Case::new(position, value).map_err(within)?;
        if !names.insert(folded(&case.name)) {
            return Err(within(Fault::at("name", "another case has this name")));
        }
        for text in overrides.iter().filter(|text| !text.trim_start().starts_with("sweep.")) {
            let key = plain_key(sweep::overridden_key(text));
            if case.gives(&key.split('.').collect::<Vec<_>>()) {
                sweep::apply_override(text, &mut case.keys, &mut Vec::new())
                    .map_err(|cause| within(Fault::at(&key, format!("for --set, {cause}"))))?;
            }
        }
        cases.push(case);
    }
    Ok(cases)
}

impl Case {
    fn new(position: usize, value: Value) -> Result<Self, Fault> {
        let Value::Table(mut keys) = value else {
            return Err(Fault::at("", "expected a table with a `name`"));
        };
        keys.remove(UNSWEPT);
        let name = match keys.remove("name") {
            Some(Value::String(name))
                if !name.trim().is_empty() && !name.contains(char::is_control) =>
            {
                name
            }
            Some(_) => return Err(Fault::at("name", "this must be one line of text in quotes")),
            None => return Err(Fault::at("", "this case needs a `name`")),
        };
        match COMMON.iter().find(|key| overlay::get(&keys, key).is_some()) {
            Some(key) => Err(Fault::at(key, "this holds for all cases, so it cannot stand in one")),
            None => Ok(Self { name, position, keys }),
        }
    }

    /// Whether it has the setting at the start of this path, which is a table and a key in that.
    fn gives(&self, path: &[impl AsRef<str>]) -> bool {
        let steps: Vec<&str> = path.iter().take(2).map(AsRef::as_ref).collect();
        overlay::get(&self.keys, &steps.join(".")).is_some()
    }

    /// The scenario under this case, and a warning if that is likely not what was meant.
    pub(super) fn laid_over(&self, scenario: &Table) -> (Table, Option<String>) {
        let mut table = scenario.clone();
        overlay::lay_over(&mut table, &self.keys);
        let has = |table, keys: &[&str]| keys.iter().any(|key| overlay::get(table, key).is_some());
        let loses_count = has(scenario, &["trace"])
            && !has(&table, &["trace", "machines.count", "machines.file", "workload.etc"]);
        let warning = format!(
            "case {} has no trace to take its machines from, so it has the default number; give \
             it machines.count",
            quoted(&self.name)
        );
        (table, loses_count.then_some(warning))
    }

    /// Whether a swept key cannot stand beside the case's own keys, as `trace.up` beside `trace.file`.
    pub(super) fn excludes(&self, swept_key: &str) -> bool {
        let is_off = |key: &str| overlay::get(&self.keys, key).is_some();
        // A sweep of a whole setting that the case turns off is the sweep's to decide, like any other.
        overlay::displaced_by(&self.keys).iter().any(|key| {
            sweep::replaces(key, swept_key) && !(is_off(key) && sweep::replaces(swept_key, key))
        }) || overlay::has_other_kind(&self.keys, &plain_key(swept_key))
    }

    /// A warning if a swept key does nothing in this case, or undoes a value of its own.
    pub(super) fn clash_with(&self, swept_key: &str) -> Option<String> {
        let name = quoted(&self.name);
        if self.excludes(swept_key) {
            return Some(format!(
                "case {name} has no use for the swept key {swept_key}, so it is the same at each value"
            ));
        }
        overlay::get(&self.keys, &plain_key(swept_key))
            .map(|_| format!("the sweep replaces the value that case {name} gives {swept_key}"))
    }

    /// Points a fault into the case if that gave the setting, and else says which case met it.
    pub(super) fn blame(&self, fault: Fault) -> Fault {
        if self.gives(&fault.path) {
            fault.within(&format!("{CASE}.{}", self.position))
        } else {
            Fault { cause: format!("{} (in case {})", fault.cause, quoted(&self.name)), ..fault }
        }
    }
}
