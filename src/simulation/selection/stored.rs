//! `selector.json`: trained classifiers, with what they were trained for.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::features;
use crate::base::error::{Error, Result};
use crate::base::{digest, output, versioned};
use crate::learning::classifiers::{Model, Nnge, Side};

const FORMAT: u32 = 1;

/// A policy or predictor by its label, and as its name with every parameter.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Named {
    pub(crate) label: String,
    pub(crate) settings: Value,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct StoredSelector {
    features: Vec<String>,
    /// The classes, in order.
    pub(crate) candidates: Vec<Named>,
    pub(crate) predictor: Named,
    pub(crate) models: Vec<(Named, Arc<Model>)>,
}

#[derive(Deserialize)]
struct Sealed {
    sha256: String,
    selector: Value,
}

impl StoredSelector {
    pub(crate) fn new(
        candidates: Vec<Named>,
        predictor: Named,
        models: Vec<(Named, Arc<Model>)>,
    ) -> Self {
        Self {
            features: features::attributes().into_iter().map(|attribute| attribute.name).collect(),
            candidates,
            predictor,
            models,
        }
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let selector = json!(self);
        output::write(
            path,
            format!(
                "{}\n",
                json!({ "format": FORMAT, "sha256": checksum(&selector), "selector": selector })
            ),
        )
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let sealed: Sealed = versioned::read(path, FORMAT)?;
        let (is_intact, expected) =
            (checksum(&sealed.selector) == sealed.sha256, features::attributes());
        if let Some(found) = sealed.selector["features"]
            .as_array()
            .filter(|found| !found.iter().eq(expected.iter().map(|attribute| &attribute.name)))
        {
            return Err(Error::in_file(
                path,
                format!(
                    "the model is for other features ({} of them) than this idlegrid describes \
                     events by; train it again with `idlegrid select`",
                    found.len()
                ),
            ));
        }
        let selector = serde_json::from_value(sealed.selector).ok().filter(|_| is_intact);
        selector.ok_or_else(|| {
            Error::in_file(
                path,
                "the model is damaged: it no longer matches its checksum; train it again with \
                 `idlegrid select`",
            )
        })
    }

    /// Each model as if-then rules, where it has any.
    pub(crate) fn rules(&self) -> String {
        let describe = |(named, model): &(Named, Arc<Model>)| match &**model {
            Model::Boxes(boxes) => format!(
                "{}: {} rules. An event that meets none follows the nearest.\n{}",
                named.label,
                boxes.exemplars.len(),
                self.rules_of(boxes)
            ),
            Model::Constant(class) => format!("{}: always {}\n", named.label, self.label(*class)),
            _ => format!("{}: this kind of model has no rules\n", named.label),
        };
        self.models.iter().map(describe).collect::<Vec<_>>().join("\n")
    }

    fn label(&self, class: usize) -> &str {
        self.candidates.get(class).map_or("?", |candidate| &candidate.label)
    }

    /// The rules with the most training events come first.
    fn rules_of(&self, model: &Nnge) -> String {
        let mut exemplars: Vec<_> = model.exemplars.iter().collect();
        exemplars.sort_by_key(|exemplar| std::cmp::Reverse(exemplar.members.len()));
        let condition = |((side, name), &weight): ((&Side, &String), &f64)| match *side {
            Side::Between(low, high) if weight != 0.0 => Some(features::condition(name, low, high)),
            _ => None,
        };
        let rule = |exemplar: &crate::learning::classifiers::Exemplar| {
            let conditions: Vec<String> = exemplar
                .sides
                .iter()
                .zip(&self.features)
                .zip(&model.weights)
                .filter_map(condition)
                .collect();
            format!(
                "\nif   {}\nthen {}  ({} training events)\n",
                conditions.join("\nand  "),
                self.label(exemplar.class),
                exemplar.members.len()
            )
        };
        exemplars.into_iter().map(rule).collect()
    }
}

/// Of the content, so that a tool may indent the file or sort its keys.
fn checksum(selector: &Value) -> String {
    let mut sorted = selector.clone();
    sorted.sort_all_objects();
    digest::of_text(&sorted.to_string())
}
