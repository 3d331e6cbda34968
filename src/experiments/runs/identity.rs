//! What each run depends on, so that a stored result is reused only if nothing of that has changed.

use std::path::Path;

use serde_json::{Value, json};

use super::manifest::{Build, Cell, FORMAT, Manifest, Point, StoredScenario};
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::experiments::scenario::{Fault, PolicyKind, Scenario, Setup, TrainOn, at_most};

impl Build {
    pub(crate) fn current() -> Result<Self> {
        let build = std::env::current_exe().and_then(|path| digest::fingerprint(&path));
        let build = build.map_err(|cause| {
            Error::Failed(format!(
                "cannot read the program's own file, which identifies its results: {cause}"
            ))
        })?;
        Ok(Self { version: env!("CARGO_PKG_VERSION").to_owned(), build })
    }
}

impl Manifest {
    /// The experiment that a scenario describes, to be stored in `folder`.
    pub(crate) fn of(scenario: &Scenario, folder: &Path) -> Result<Self> {
        let runs = scenario
            .setups
            .iter()
            .map(|setup| {
                setup.replications().saturating_mul(setup.policies.len() * setup.predictors.len())
            })
            .fold(0, usize::saturating_add);
        at_most("experiment.replications", runs, limits::RUNS, "runs")
            .map_err(|fault| scenario.error(&fault))?;
        let program = Build::current()?;
        let points = scenario
            .setups
            .iter()
            .map(|setup| point(setup, &program))
            .collect::<Result<_, _>>()
            .map_err(|fault| scenario.error(&fault))?;
        Ok(Self {
            format: FORMAT,
            name: scenario.name.clone(),
            program,
            scenario: StoredScenario::of(scenario, folder),
            inputs: scenario.inputs(),
            warnings: scenario.warnings.clone(),
            swept_keys: scenario.swept_keys.clone(),
            points,
            files: Vec::new(),
        })
    }
}

impl StoredScenario {
    pub(super) fn of(scenario: &Scenario, folder: &Path) -> Self {
        Self {
            path: relative(&scenario.document.path, folder),
            text: scenario.document.text.clone(),
            overrides: scenario.overrides.clone(),
        }
    }
}

/// Relative, so that a project folder can be moved or shared whole.
fn relative(scenario: &Path, folder: &Path) -> Option<String> {
    let (beside, folder) = (std::path::absolute(scenario).ok()?, std::path::absolute(folder).ok()?);
    let existing = folder.ancestors().find(|ancestor| ancestor.exists())?;
    let folder = existing.canonicalize().ok()?.join(folder.strip_prefix(existing).ok()?);
    let scenario = beside.parent()?.canonicalize().ok()?.join(beside.file_name()?);
    scenario
        .is_file()
        .then(|| pathdiff::diff_paths(&scenario, folder).unwrap_or(scenario).display().to_string())
}

fn point(setup: &Setup, program: &Build) -> Result<Point, Fault> {
    let settings = json!(setup.settings);
    let world = json!([
        program,
        setup.settings.experiment.seed,
        part(setup, &settings, &["trace", "machines", "workload"]),
        rules(&settings)
    ]);
    if setup.settings.selector.train_on == TrainOn::Workload
        && setup.policies.iter().any(|policy| matches!(policy.item, PolicyKind::Learning(_)))
    {
        return Err(Fault::at(
            "selector.train_on",
            "a run never trains on the workload that it judges; train with `idlegrid select`, and \
             name the result as selector.model",
        ));
    }
    let mut cells = Vec::new();
    for (index, policy) in setup.policies.iter().enumerate() {
        let selector = policy.item.is_selector().then(|| part(setup, &settings, &["selector"]));
        let key = format!("scheduler.policies.{index}");
        let program_files: Vec<_> = setup
            .inputs
            .iter()
            .filter(|input| input.key == key)
            .map(|input| &input.sha256)
            .collect();
        for predictor in &setup.predictors {
            let identity =
                json!([world, policy.resolved, predictor.resolved, selector, program_files]);
            cells.push(Cell::new(
                &policy.label,
                &predictor.label,
                &setup.swept,
                digest::of_text(&identity.to_string())[..32].to_owned(),
            ));
        }
    }
    Ok(Point {
        swept: setup.swept.clone(),
        seed: setup.settings.experiment.seed,
        replications: setup.replications(),
        machines: setup.grid.count(),
        tasks: setup.tasks()?.count(),
        trace: setup.grid.trace_name(),
        has_trace: setup.grid.has_trace(),
        synthetic_trace: setup.grid.is_synthetic(),
        at_end: setup.settings.trace.as_ref().and_then(|trace| trace.at_end).unwrap_or_default(),
        baseline: setup.baseline,
        settings: serde_json::value::to_raw_value(&settings).expect("a value is valid JSON"),
        cells,
    })
}

/// What a selector's training set depends on.
pub(super) fn of_training(setup: &Setup, predictor: usize) -> String {
    let settings = json!(setup.settings);
    json!([
        setup.settings.experiment.seed,
        part(setup, &settings, &["trace", "selector"]),
        // A platform may bring its own trace.
        settings["machines"]["file"],
        rules(&settings),
        setup.predictors[predictor].resolved
    ])
    .to_string()
}

/// Some tables of the scenario, with the content of the files that they name.
fn part(setup: &Setup, settings: &Value, tables: &[&str]) -> Value {
    let files = |table: &str| {
        setup
            .inputs
            .iter()
            .filter(|input| input.key.starts_with(table))
            .map(|input| &input.sha256)
            .collect::<Vec<_>>()
    };
    tables.iter().map(|&table| json!([settings[table], files(table)])).collect()
}

fn rules(settings: &Value) -> Value {
    json!([
        settings["scheduler"]["reschedule"],
        settings["prediction"]["step"],
        settings["prediction"]["history"],
        settings["recovery"]
    ])
}
