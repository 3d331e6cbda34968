//! From `workload.workflow` to each replication's workflows, and from `workload.edges` to a graph.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use toml::Value;

use super::at_most;
use super::document::Fault;
use super::files::Files;
use super::inputs::WorkloadSettings;
use super::network::NetworkSettings;
use super::settings::Settings;
use crate::base::distribution::Distribution;
use crate::base::limits;
use crate::base::rng::Seed;
use crate::base::units::{TaskId, Time};
use crate::inputs::text::{Columns, Dialect, Names, first_given};
use crate::inputs::workload::{
    Arrivals, Generator, Graph, Shape, Sizing, Submission, Workflow, Workload, read_edges,
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum WorkflowSource {
    File(PathBuf),
    Generated(Shape),
    Several(Vec<WorkflowSource>),
}

impl<'de> Deserialize<'de> for WorkflowSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let refused = |fault: Fault| de::Error::custom(fault.cause);
        match Value::deserialize(deserializer)? {
            Value::String(file) => Ok(Self::File(file.into())),
            Value::Table(table) if table.len() == 1 => {
                super::typed::typed(table).map(Self::Generated).map_err(refused)
            }
            Value::Array(list) if !list.is_empty() => {
                super::typed::typed(list).map(Self::Several).map_err(refused)
            }
            _ => Err(de::Error::custom(
                "expected a file's name, a table with one key (`layered`, `fork-join`, `montage` or `epigenomics`), or a list of those",
            )),
        }
    }
}

enum Kind {
    Read(String, Arc<Workflow>),
    Generated(Shape, Sizing),
}

pub(crate) struct Workflows {
    /// They are submitted in turn.
    kinds: Vec<Kind>,
    repeat: usize,
    arrivals: Arrivals,
    scale: f64,
    pub(super) tasks: usize,
}

impl Workflows {
    pub(super) fn new(
        settings: &Settings,
        workload: &WorkloadSettings,
        source: &WorkflowSource,
        files: &mut Files,
    ) -> Result<Self, Fault> {
        let others = [
            ("tasks", workload.tasks.is_some()),
            ("file", workload.file.is_some()),
            ("etc", workload.etc.is_some()),
            ("output_size", workload.output_size.is_some()),
            ("shared_inputs", workload.shared_inputs.is_some()),
            ("edges", workload.edges.is_some()),
        ];
        if let Some(key) = first_given(others).or(workload.file_key()) {
            return Err(Fault::at(
                &format!("workload.{key}"),
                "this cannot be used together with `workflow`",
            ));
        }
        let scale = workload.scale.map_or(1.0, |scale| scale.0);
        // The ratio is to hold of the scaled work.
        let ratio = workload
            .ccr
            .map(|ratio| ratio.0 * scale)
            .zip(settings.network.as_ref().and_then(NetworkSettings::delay));
        if workload.ccr.is_some() && (workload.size.is_some() || settings.server().is_some()) {
            return Err(Fault::at(
                "workload.ccr",
                "this is for the delay model, and in place of `size`, which gives the bytes of each edge",
            ));
        }
        let mut kinds = Vec::new();
        add_kinds(
            source,
            &workload.work.clone().map(|work| Sizing { work, ratio, size: workload.size.clone() }),
            files,
            &mut kinds,
        )?;
        let mut workflows = Self {
            kinds,
            repeat: workload.repeat.map_or(1, |repeat| repeat.0),
            arrivals: workload.arrivals.unwrap_or_default(),
            scale,
            tasks: 0,
        };
        let sizes = workflows.kinds.iter().map(|kind| match kind {
            Kind::Read(_, workflow) => (workflow.works.len(), workflow.graph.edges().count()),
            Kind::Generated(shape, _) => shape.size(),
        });
        let (tasks, edges): (Vec<usize>, Vec<usize>) = sizes.unzip();
        let [tasks, edges] = [tasks, edges].map(|each| {
            each.into_iter().fold(0, usize::saturating_add).saturating_mul(workflows.repeat)
        });
        at_most("workload.workflow", tasks, limits::TASKS, "tasks")?;
        at_most("workload.workflow", edges, limits::EDGES, "edges")?;
        workflows.tasks = tasks;
        Ok(workflows)
    }

    pub(super) fn has_files(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind, Kind::Read(..)))
    }

    pub(super) fn has_generators(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind, Kind::Generated(..)))
    }

    pub(super) fn draw(&self, seed: Seed) -> Result<Workload, Fault> {
        let times = Generator {
            tasks: self.kinds.len() * self.repeat,
            work: Distribution::Fixed(Time::ZERO),
            size: None,
            arrivals: self.arrivals,
        };
        let submission = |(number, (kind, arrival)): (usize, (&Kind, Time))| match kind {
            Kind::Read(name, workflow) => {
                Submission { name: name.clone(), workflow: workflow.clone(), arrival }
            }
            Kind::Generated(shape, sizing) => Submission {
                name: shape.name().to_owned(),
                workflow: Arc::new(shape.generate(sizing, seed.of("workflow").at(number))),
                arrival,
            },
        };
        let arrivals = times.generate(seed).tasks.into_iter().map(|task| task.arrival);
        let all: Vec<Submission> =
            self.kinds.iter().cycle().zip(arrivals).enumerate().map(submission).collect();
        Workload::of_workflows(&all, self.scale)
            .map_err(|cause| Fault::at("workload.workflow", cause))
    }
}

fn add_kinds(
    source: &WorkflowSource,
    sizing: &Option<Sizing>,
    files: &mut Files,
    kinds: &mut Vec<Kind>,
) -> Result<(), Fault> {
    match source {
        WorkflowSource::Several(list) => {
            return list.iter().try_for_each(|own| add_kinds(own, sizing, files, kinds));
        }
        WorkflowSource::File(file) => {
            let workflow = files.load("workload.workflow", file, (), Workflow::read)?;
            files.report(&workflow.repairs);
            kinds.push(Kind::Read(
                file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                workflow,
            ));
        }
        WorkflowSource::Generated(shape) => {
            let lacking = || {
                Fault::at("workload.workflow", "say how long its tasks are, as in work = \"2h\"")
            };
            kinds.push(Kind::Generated(*shape, sizing.clone().ok_or_else(lacking)?));
        }
    }
    Ok(())
}

/// The graph of `workload.edges`, if that is given. Tasks without `names` go by their numbers.
pub(super) fn joining(
    workload: &WorkloadSettings,
    names: &Names,
    tasks: usize,
    files: &mut Files,
) -> Result<Option<Arc<Graph>>, Fault> {
    let Some(file) = &workload.edges else { return Ok(None) };
    let dialect = Dialect {
        columns: Columns::default(),
        time_unit: None,
        date_order: None,
        ..workload.reading().dialect
    };
    let read =
        files.load("workload.edges", file, (names.clone(), tasks, dialect.clone()), |path| {
            let (edges, repairs) = read_edges(path, names, tasks, &dialect)?;
            let name = |task: TaskId| {
                if names.len() == 0 {
                    task.to_string()
                } else {
                    names.get(task.index()).into_owned()
                }
            };
            let graph = Graph::new(tasks, edges, name)
                .map_err(|cause| crate::base::error::Error::in_file(path, cause))?;
            Ok((Arc::new(graph), repairs))
        })?;
    files.report(&read.1);
    Ok(Some(read.0.clone()))
}
