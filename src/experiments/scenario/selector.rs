//! From `[selector]` to candidates, classifiers and a stored model.

use std::sync::Arc;

use serde_json::json;

use super::catalog::{Catalog, PolicyKind};
use super::document::Fault;
use super::entry::Entry;
use super::files::Files;
use super::registry::Built;
use super::settings::SelectorSettings;
use crate::base::error::{find_name, quoted};
use crate::learning::classifiers::{Learner, Model};
use crate::simulation::selection::{Candidate, Named, StoredSelector};

/// The paper's seven, in its order.
const CANDIDATES: [&str; 7] =
    ["max-min", "min-min", "sufferage", "minql", "minql-plain", "dmect", "dmect2"];

pub(crate) struct SelectorSetup {
    pub(crate) candidates: Arc<[Candidate]>,
    /// The candidates as a stored model records them.
    pub(crate) names: Vec<Named>,
    /// Those that `select` compares, and the positions of those that it stores.
    pub(crate) classifiers: Vec<Built<Learner>>,
    pub(crate) kept: Vec<usize>,
    stored: Option<Arc<StoredSelector>>,
}

impl<T> Built<T> {
    pub(crate) fn named(&self) -> Named {
        Named { label: self.label.clone(), settings: json!(self.resolved) }
    }
}

impl SelectorSetup {
    pub(super) fn new(
        settings: &SelectorSettings,
        catalog: &Catalog,
        files: &mut Files,
    ) -> Result<Self, Fault> {
        let stored = settings
            .model
            .as_ref()
            .map(|file| files.load("selector.model", file, (), StoredSelector::read))
            .transpose()?;
        let trained_for =
            stored.as_ref().map(|stored| stored_candidates(stored, catalog)).transpose()?;
        let listed = settings
            .candidates
            .as_ref()
            .map(|entries| catalog.policies.build_all("selector.candidates", entries))
            .transpose()?;
        if let (Some(trained_for), Some(listed)) = (&trained_for, &listed)
            && !trained_for
                .iter()
                .map(|built| &built.resolved)
                .eq(listed.iter().map(|built| &built.resolved))
        {
            let labels: Vec<&str> = trained_for.iter().map(|built| built.label.as_str()).collect();
            return Err(Fault::at(
                "selector.candidates",
                format!(
                    "the model was trained for other candidates: {}; leave this key out to use \
                     those",
                    labels.join(", ")
                ),
            ));
        }
        let built = listed.or(trained_for).map_or_else(
            || catalog.policies.build_all("selector.candidates", &CANDIDATES.map(Entry::named)),
            Ok,
        )?;
        let candidate = |(index, built): (usize, &Built<PolicyKind>)| match &built.item {
            PolicyKind::Plain(make) | PolicyKind::Registered(make) => {
                Ok(Candidate { label: built.label.as_str().into(), make: make.clone() })
            }
            _ => Err(Fault::at(
                &format!("selector.candidates.{index}"),
                "a selector or an external policy cannot be a candidate",
            )),
        };
        let classifiers = classifiers(settings, catalog)?;
        let kept = kept(settings, &classifiers)?;
        Ok(Self {
            candidates: built.iter().enumerate().map(candidate).collect::<Result<_, _>>()?,
            names: built.iter().map(Built::named).collect(),
            classifiers,
            kept,
            stored,
        })
    }

    /// The stored model for a selector policy, if the scenario names a file. A bare name matches
    /// whatever parameters the model was trained with.
    pub(super) fn stored_model(
        &self,
        policy: &Built<PolicyKind>,
        entry: &Entry,
    ) -> Result<Option<Arc<Model>>, String> {
        let Some(stored) = &self.stored else { return Ok(None) };
        let exact =
            stored.models.iter().find(|(named, _)| named.settings == policy.named().settings);
        let alike = || {
            stored.models.iter().find(|(named, _)| {
                entry.parameters.is_empty() && named.settings["name"] == *policy.resolved.name
            })
        };
        let labels: Vec<&str> =
            stored.models.iter().map(|(named, _)| named.label.as_str()).collect();
        exact.or_else(alike).map(|(_, model)| Some(model.clone())).ok_or_else(|| {
            format!(
                "selector.model holds no model for {}, only for {}",
                quoted(&policy.label),
                labels.join(", ")
            )
        })
    }

    /// The predictor that the stored model was trained with.
    pub(super) fn trained_with(&self) -> Option<&Named> {
        self.stored.as_ref().map(|stored| &stored.predictor)
    }
}

fn stored_candidates(
    stored: &StoredSelector,
    catalog: &Catalog,
) -> Result<Vec<Built<PolicyKind>>, Fault> {
    let build = |named: &Named| {
        let entry: Entry =
            serde_json::from_value(named.settings.clone()).map_err(|cause| cause.to_string())?;
        catalog
            .policies
            .build(&Entry { label: Some(named.label.clone()), ..entry })
            .map_err(|fault| fault.cause)
    };
    stored.candidates.iter().map(build).collect::<Result<_, String>>().map_err(|cause| {
        Fault::at(
            "selector.model",
            format!("the model is for a candidate that this program lacks: {cause}"),
        )
    })
}

fn classifiers(
    settings: &SelectorSettings,
    catalog: &Catalog,
) -> Result<Vec<Built<Learner>>, Fault> {
    let all =
        || catalog.classifiers.kinds.iter().map(|kind| Entry::named(&kind.about.name)).collect();
    let built = catalog
        .classifiers
        .build_all("selector.classifiers", &settings.classifiers.clone().unwrap_or_else(all))?;
    Ok(built
        .into_iter()
        .map(|built| Built { item: super::classifiers::for_selection(built.item), ..built })
        .collect())
}

fn kept(settings: &SelectorSettings, classifiers: &[Built<Learner>]) -> Result<Vec<usize>, Fault> {
    let labels: Vec<&str> =
        classifiers.iter().map(|classifier| classifier.label.as_str()).collect();
    let find = |label: &String| {
        find_name("classifier", label, &labels).map_err(|cause| Fault::at("selector.keep", cause))
    };
    match settings.keep.as_slice() {
        [] => Ok(vec![
            classifiers
                .iter()
                .position(|classifier| classifier.resolved.name == "ep-nnge")
                .unwrap_or(0),
        ]),
        wanted => wanted.iter().map(find).collect(),
    }
}
