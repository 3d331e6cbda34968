//! Warnings on settings that cannot have the effect that they promise.

use super::catalog::PolicyKind;
use super::setup::Setup;
use crate::base::units::Time;
use crate::simulation::model::When;

impl Setup {
    pub(super) fn doubts(&self) -> Vec<String> {
        let mut warnings = self.settings.selector.idle_keys();
        if self.rules.server.is_none() {
            let workload = self.settings.workload.as_ref();
            let keys = [
                ("workload.output_size", workload.is_some_and(|own| own.output_size.is_some())),
                ("workload.shared_inputs", workload.is_some_and(|own| own.shared_inputs.is_some())),
                (
                    "recovery.checkpoint.size",
                    self.variants.iter().any(|own| {
                        own.rules.recovery.checkpoint.is_some_and(|own| own.size.is_some())
                    }),
                ),
            ];
            warnings.extend(
                keys.into_iter().filter(|key| key.1).map(|(key, _)| {
                    format!("{key} has no effect without network.model = \"shared\"")
                }),
            );
        }
        if self.rules.delay.is_some() && self.tasks.is_some() && !self.settings.has_graph() {
            warnings
                .push("network: the delay model has no effect on tasks without parents".to_owned());
        }
        for name in self
            .policies
            .iter()
            .filter(|policy| !matches!(policy.item, PolicyKind::Registered(_)))
            .map(|policy| &policy.resolved.name)
        {
            if ["edf", "least-slack"].contains(&name.as_str()) && !self.settings.has_deadlines() {
                warnings.push(format!("no task has a deadline, so {name} takes the oldest first"));
            }
        }
        let forecasts = |cell: &usize| self.predictor(*cell).is_some();
        for (policy, variant) in self.variants.iter().enumerate() {
            if variant.rules.recovery.speculation.is_some()
                && self.policies[policy].resolved.name == "wqr"
            {
                warnings.push(
                    "wqr keeps making the copies that speculation cancels; use work-queue with it"
                        .to_owned(),
                );
            }
            let mut cells = (0..self.cells()).filter(|&cell| self.cells[cell].0 == policy);
            if cells.any(|cell| forecasts(&cell)) {
                continue;
            }
            if variant.rules.recovery.copies.is_some_and(|copies| copies.when == When::AtRisk) {
                warnings.push(
                    "recovery.copies: without a predictor, no running task counts as at risk"
                        .to_owned(),
                );
            }
            if variant.rules.caution != 1.0 {
                warnings.push(format!(
                    "{} has no predictor, so its caution has no effect",
                    self.policies[policy].label
                ));
            }
        }
        for cell in (0..self.cells())
            .filter(|&cell| matches!(self.policy(cell).item, PolicyKind::Trained(_)))
        {
            let own = self.predictor_entry(cell).named();
            let other = self.selector.trained_with().filter(|named| named.settings != own.settings);
            warnings.extend(other.map(|other| {
                format!("selector.model was trained with the predictor {}, and is used with others here", other.label)
            }));
        }
        warnings.extend(self.doubts_on_starts());
        warnings
    }

    fn doubts_on_starts(&self) -> Vec<String> {
        let (starts, history) = (self.grid.starts, self.settings.prediction.history.0);
        let mut warnings = Vec::new();
        if self.tasks.is_none() {
            return warnings;
        }
        let loads = self.grid.loads.as_ref();
        warnings.extend(loads.and_then(|loads| loads.doubt_on_start(starts.earliest)));
        if starts.is_chosen && starts.spread == Time::ZERO {
            warnings.push(format!(
                "the workload needs all the time that the trace or the load covers, so every \
                 replication starts {} into it",
                starts.earliest.readable()
            ));
        }
        let forecasts = (0..self.cells()).any(|cell| self.predictor(cell).is_some());
        if forecasts && self.grid.has_trace() && starts.earliest < history {
            let (known, history) = (starts.earliest.readable(), history.readable());
            warnings.push(if starts.is_chosen {
                format!(
                    "predictors begin with as little as {known} of history rather than {history}, \
                     as the trace or the load is too short for that and the run"
                )
            } else {
                format!(
                    "predictors begin with {known} of history rather than {history}; set \
                     trace.start later to give them all of it"
                )
            });
        }
        warnings
    }
}
