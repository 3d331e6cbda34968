//! From `[selector]` to candidates, classifiers and a stored model.

use std::sync::Arc;

use serde_json::json;

use super::catalog::{Catalog, PolicyKind};
use super::document::Fault;
use super::entry::Entry;
use super::files::Files;
use super::policies::PAPER_POLICIES;
use super::registry::Built;
use super::settings::SelectorSettings;
use crate::base::error::{find_name, quoted};
use crate::experiments::selector_file::{Named, StoredSelector};
use crate::learning::classifiers::{Learner, Model};
use crate::simulation::policies::{Role, Strategy};
use crate::simulation::selection::{Candidates, Features};

/// The selector that scenarios and figures feature unless they are told otherwise.
pub(crate) const PAPER_SELECTOR: &str = "ep-nnge";

/// The paper's policies in its own order, which has Max-Min first. The order settles ties.
fn usual_candidates() -> [Entry; 7] {
    let mut names = PAPER_POLICIES;
    names.sort_by_key(|&name| name != "max-min");
    names.map(Entry::named)
}

pub(crate) struct SelectorSetup {
    pub(crate) candidates: Candidates,
    /// What the stored model was trained on, or else what selectors are to be.
    pub(crate) features: Features,
    /// The candidates as a stored model records them.
    pub(crate) names: Vec<Named>,
    /// Those that `select` compares, and the positions of those that it stores.
    pub(crate) classifiers: Vec<Built<Learner>>,
    pub(crate) kept: Vec<usize>,
    stored: Option<Arc<(StoredSelector, Features)>>,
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
            .map(|file| {
                files.load("selector.model", file, (), |path| {
                    StoredSelector::read(path, &catalog.features)
                })
            })
            .transpose()?;
        let trained_for =
            stored.as_ref().map(|stored| stored_candidates(&stored.0, catalog)).transpose()?;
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
            || catalog.policies.build_all("selector.candidates", &usual_candidates()),
            Ok,
        )?;
        let candidate = |(index, built): (usize, &Built<PolicyKind>)| match &built.item {
            PolicyKind::Plain(make) => Ok(Strategy::built_in(&built.label, make.clone())),
            PolicyKind::Registered(make) => {
                Ok(Strategy::users(&built.label, make.clone(), Role::Candidate))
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
            features: stored.as_ref().map_or(&catalog.features, |stored| &stored.1).clone(),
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
        is_bare: bool,
    ) -> Result<Option<Arc<Model>>, String> {
        let Some((stored, _)) = self.stored.as_deref() else { return Ok(None) };
        let exact =
            stored.models.iter().find(|(named, _)| named.settings == policy.named().settings);
        let alike = || {
            stored
                .models
                .iter()
                .find(|(named, _)| is_bare && named.settings["name"] == *policy.resolved.name)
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
        self.stored.as_ref().map(|stored| &stored.0.predictor)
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
    let all = || catalog.classifiers.usual_entries();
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
                .position(|classifier| classifier.resolved.name == PAPER_SELECTOR)
                .or(classifiers.iter().position(|classifier| !classifier.item.is_users()))
                .unwrap_or(0),
        ]),
        wanted => wanted.iter().map(find).collect(),
    }
}
