//! One point of a sweep, checked and with its files read.

use std::sync::Arc;

use super::at_most;
use super::catalog::{Catalog, PolicyKind};
use super::document::Fault;
use super::files::{Files, Inputs};
use super::grid::Grid;
use super::registry::Built;
use super::selector::SelectorSetup;
use super::settings::{Baseline, Settings, TrainOn};
use super::tasks::Tasks;
use crate::base::error::find_name;
use crate::base::guard::Guard;
use crate::base::limits;
use crate::base::rng::Seed;
use crate::base::units::Time;
use crate::learning::predictors::{PredictorMaker, Sampling};
use crate::simulation::engine::{Simulation, World};
use crate::simulation::model::{CostModel, Every, OnFailure, Rules, When};

use crate::simulation::selection::Training;

pub(crate) struct Setup {
    pub(crate) settings: Settings,
    /// The value of each swept key.
    pub(crate) swept: Vec<String>,
    pub(crate) inputs: Inputs,
    pub(crate) grid: Grid,
    tasks: Option<Tasks>,
    pub(crate) rules: Rules,
    pub(crate) policies: Vec<Built<PolicyKind>>,
    pub(crate) predictors: Vec<Built<Option<PredictorMaker>>>,
    pub(crate) selector: Arc<SelectorSetup>,
    /// The cell that the others are compared with.
    pub(crate) baseline: usize,
}

impl Setup {
    pub(super) fn new(
        mut settings: Settings,
        swept: Vec<String>,
        former: Option<&Self>,
        catalog: &Catalog,
        files: &mut Files,
    ) -> Result<Self, Fault> {
        let mut policies =
            catalog.policies.build_all("scheduler.policies", &settings.scheduler.policies)?;
        let predictors = catalog
            .predictors
            .build_all("prediction.predictors", &settings.prediction.predictors)?;
        // Most sweeps leave the selector alone, and a copy for each point would be most of their memory.
        let selector = match former.filter(|former| {
            settings.selector.model.is_none() && former.settings.selector == settings.selector
        }) {
            Some(former) => former.selector.clone(),
            None => Arc::new(SelectorSetup::new(&settings.selector, catalog, files)?),
        };
        load_models(&mut policies, &settings, &selector, &predictors, files)?;
        let mut inputs = Inputs { selector: files.take_used(), ..Inputs::default() };
        for (index, policy) in policies.iter_mut().enumerate() {
            if let PolicyKind::External(external) = &mut policy.item {
                files.track(&format!("scheduler.policies.{index}"), external)?;
            }
            inputs.programs.push(files.take_used());
        }
        if settings.recovery.copies.is_some_and(|copies| copies.when == When::AtRisk)
            && predictors.iter().all(|predictor| predictor.item.is_none())
        {
            files.warn(
                "recovery.copies: without a predictor, no running task counts as at risk"
                    .to_owned(),
            );
        }
        let rules = rules(&settings)?;
        let tasks = settings
            .workload
            .as_ref()
            .map(|workload| Tasks::new(&settings, workload, files))
            .transpose()?;
        inputs.workload = files.take_used();
        let matrix = tasks.as_ref().and_then(Tasks::matrix);
        let grid = Grid::new(&settings, matrix, files)?;
        inputs.grid = files.take_used();
        if let Some(width) =
            matrix.map(|file| file.matrix.machines()).filter(|&width| width != grid.count())
        {
            return Err(Fault::at(
                "workload.etc",
                format!(
                    "the matrix is for {width} machines, but a run has {}; see trace.sample and \
                     machines.count",
                    grid.count()
                ),
            ));
        }
        tasks.iter().try_for_each(|tasks| tasks.check_size(grid.count()))?;
        if tasks.is_none() && settings.selector.train_on == TrainOn::Workload {
            return Err(Fault::at(
                "selector.train_on",
                "the scenario has no [workload] to train on",
            ));
        }
        let history = settings.prediction.history.0;
        if let Some(trace) = &settings.trace
            && tasks.is_some()
            && trace.start() < history
            && predictors.iter().any(|predictor| predictor.item.is_some())
        {
            files.warn(format!(
                "predictors begin with {} of history rather than {}; set trace.start later to \
                 give them all of it",
                trace.start().readable(),
                history.readable()
            ));
        }
        settings.scheduler.policies = policies.iter().map(Built::spelt_out).collect();
        settings.prediction.predictors = predictors.iter().map(Built::spelt_out).collect();
        Ok(Self {
            baseline: baseline(&settings, &policies, &predictors)?,
            settings,
            swept,
            inputs,
            grid,
            tasks,
            rules,
            policies,
            predictors,
            selector,
        })
    }

    pub(crate) fn tasks(&self) -> Result<&Tasks, Fault> {
        self.tasks.as_ref().ok_or_else(|| {
            Fault::at(
                "workload",
                "a run needs a [workload] table, with `tasks` and `work`, or a `file`",
            )
        })
    }

    /// How many pairs of a policy and a predictor there are.
    pub(crate) fn cells(&self) -> usize {
        self.policies.len() * self.predictors.len()
    }

    /// The positions of a cell's policy and predictor.
    pub(crate) fn cell(&self, cell: usize) -> (usize, usize) {
        (cell / self.predictors.len(), cell % self.predictors.len())
    }

    pub(crate) fn predictor(&self, cell: usize) -> Option<&PredictorMaker> {
        self.predictors[self.cell(cell).1].item.as_ref()
    }

    pub(crate) fn simulation(&self, world: &World, cell: usize) -> Simulation {
        Simulation::new(world, self.rules, self.predictor(cell))
    }

    pub(crate) fn guard(&self) -> Guard {
        Guard::new(self.settings.scheduler.timeout.0)
    }

    pub(crate) fn replications(&self) -> usize {
        self.settings.experiment.replications.0
    }

    pub(crate) fn seed(&self) -> Seed {
        Seed::new(self.settings.experiment.seed)
    }

    pub(crate) fn replication_seed(&self, replication: usize) -> Seed {
        self.seed().replication(replication)
    }

    /// A replication's world, with its machines' numbers among all the machines.
    pub(crate) fn world(&self, replication: usize) -> Result<(World, Vec<u32>), Fault> {
        self.draw(self.replication_seed(replication))
    }

    /// How selectors are trained for one of the predictors.
    pub(crate) fn training(&self, predictor: usize) -> Training<'_> {
        let own = |seed| self.draw(seed).ok().map(|(world, _)| world);
        Training {
            candidates: self.selector.candidates.clone(),
            features: self.selector.features.clone(),
            rules: self.rules,
            predictor: self.predictors[predictor].item.clone(),
            churn: self.grid.churn(),
            own: (self.settings.selector.train_on == TrainOn::Workload).then(|| Box::new(own) as _),
            cases: self.settings.selector.cases.0,
            doubt: self.settings.selector.doubt.0,
            margin: self.settings.selector.margin.0,
            seed: self.seed().of("training"),
            guard: self.guard(),
        }
    }

    fn draw(&self, seed: Seed) -> Result<(World, Vec<u32>), Fault> {
        let machines = self.grid.draw(seed)?;
        let (workload, matrix) = self.tasks()?.draw(machines.numbers.len(), seed)?;

        let estimate_error = self
            .settings
            .workload
            .as_ref()
            .and_then(|workload| workload.estimate_error)
            .map_or(0.0, |sigma| sigma.0);
        let costs =
            matrix.map_or_else(|| CostModel::by_speed(machines.speeds), CostModel::by_matrix);
        Ok((
            World { availability: machines.availability, costs, workload, estimate_error, seed },
            machines.numbers,
        ))
    }
}

fn baseline(
    settings: &Settings,
    policies: &[Built<PolicyKind>],
    predictors: &[Built<Option<PredictorMaker>>],
) -> Result<usize, Fault> {
    fn position<T>(
        sort: &str,
        wanted: Option<&String>,
        among: &[Built<T>],
    ) -> Result<usize, Fault> {
        let labels: Vec<&str> = among.iter().map(|built| built.label.as_str()).collect();
        wanted
            .map_or(Ok(0), |wanted| find_name(sort, wanted, &labels))
            .map_err(|cause| Fault::at("experiment.baseline", cause))
    }
    let (policy, predictor) = match &settings.experiment.baseline {
        Some(Baseline::Policy(policy)) => (Some(policy), None),
        Some(Baseline::Pair { policy, predictor }) => (policy.as_ref(), predictor.as_ref()),
        None => (None, None),
    };
    Ok(position("policy", policy, policies)? * predictors.len()
        + position("predictor", predictor, predictors)?)
}

/// Gives each learning selector its stored model, if the scenario names one.
fn load_models(
    policies: &mut [Built<PolicyKind>],
    settings: &Settings,
    selector: &SelectorSetup,
    predictors: &[Built<Option<PredictorMaker>>],
    files: &mut Files,
) -> Result<(), Fault> {
    for (index, (policy, entry)) in
        policies.iter_mut().zip(&settings.scheduler.policies).enumerate()
    {
        if matches!(policy.item, PolicyKind::Learning(_))
            && let Some(model) = selector
                .stored_model(policy, entry)
                .map_err(|cause| Fault::at(&format!("scheduler.policies.{index}"), cause))?
        {
            policy.item = PolicyKind::Trained(model);
            if let Some(trained_with) = selector.trained_with().filter(|named| {
                predictors.iter().any(|predictor| predictor.named().settings != named.settings)
            }) {
                files.warn(format!(
                    "selector.model was trained with the predictor {}, and is used with others \
                     here",
                    trained_with.label
                ));
            }
        }
    }
    Ok(())
}

fn rules(settings: &Settings) -> Result<Rules, Fault> {
    let (prediction, recovery) = (&settings.prediction, settings.recovery);
    let samples = prediction.history.0.steps(prediction.step.0) as usize;
    if samples == 0 {
        return Err(Fault::at("prediction.history", "the history must be at least one step long"));
    }
    at_most("prediction.step", samples, limits::HISTORY_SAMPLES, "samples in the history")?;
    if recovery
        .checkpoint
        .is_some_and(|checkpoint| checkpoint.every == Every::Daly && checkpoint.cost == Time::ZERO)
    {
        return Err(Fault::at("recovery.checkpoint.cost", "Daly's interval needs a cost above 0"));
    }
    if recovery.copies.is_some_and(|copies| copies.risk.is_some() && copies.when != When::AtRisk) {
        return Err(Fault::at("recovery.copies.risk", "this only applies with when = \"at-risk\""));
    }
    if recovery.max_attempts.is_some() && recovery.on_failure != OnFailure::Restart {
        return Err(Fault::at(
            "recovery.max_attempts",
            "this only applies with on_failure = \"restart\"",
        ));
    }
    if settings
        .workload
        .as_ref()
        .and_then(|workload| workload.estimate_error)
        .is_some_and(|sigma| sigma.0 > 10.0)
    {
        return Err(Fault::at(
            "workload.estimate_error",
            "this is the sigma of a log-normal factor, not a percentage; it is at most 10",
        ));
    }
    Ok(Rules {
        reschedule: settings.scheduler.reschedule,
        sampling: Sampling { step: prediction.step.0, samples },
        recovery,
    })
}
