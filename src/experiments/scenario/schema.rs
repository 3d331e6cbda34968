//! The JSON Schema of a scenario, which gives editors completion.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::catalog::Catalog;
use super::registry::Kind;
use super::settings::Settings;
use crate::base::spellings;

pub(crate) fn json_schema(catalog: &Catalog) -> Value {
    let mut schema =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<Settings>().to_value();
    let definitions = &mut schema["definitions"];
    for (table, key, entry) in [
        ("SchedulerSettings", "policies", entry(&catalog.policies.kinds)),
        ("SelectorSettings", "candidates", entry(&catalog.policies.kinds)),
        ("SelectorSettings", "classifiers", entry(&catalog.classifiers.kinds)),
        ("PredictionSettings", "predictors", entry(&catalog.predictors.kinds)),
    ] {
        definitions[table]["properties"][key]["items"] = entry;
    }
    let mut schema = schema.try_into().expect("it is still an object");
    spellings::loosen(&mut schema);
    schema.to_value()
}

/// A bare name, or a table with a name, a label and that kind's parameters.
fn entry<T>(kinds: &[Kind<T>]) -> Value {
    let forms = |kind: &Kind<T>| {
        let name = json!({ "const": kind.about.name, "description": kind.about.summary });
        let schema = (kind.schema)().to_value();
        let mut properties = schema["properties"].clone();
        properties["name"] = name.clone();
        properties["label"] =
            json!({ "type": "string", "description": "Its name in tables and figures." });
        let is_open = schema["additionalProperties"] != false;
        [
            name,
            json!({ "type": "object", "properties": properties, "required": ["name"], "additionalProperties": is_open }),
        ]
    };
    json!({ "anyOf": kinds.iter().flat_map(forms).collect::<Vec<_>>() })
}
