//! Workflows: read from a file, or generated. Each reader fills a `draft`, which applies the rules that all share.

mod dax;
mod dot;
mod draft;
mod shapes;
mod stg;
mod wfformat;

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

pub(crate) use self::shapes::{Shape, Sizing};
use super::graph::{Edge, Graph};
use super::{FileUses, Labels, Task, Workload};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::units::{TaskId, Time};
use crate::inputs::text::{Lines, Names, Repairs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WorkflowFormat {
    Dax,
    Wfformat,
    Dot,
    Stg,
}

pub(crate) struct Workflow {
    /// `None` for one that is generated.
    pub(crate) format: Option<WorkflowFormat>,
    pub(crate) names: Names,
    pub(crate) works: Vec<Time>,
    pub(crate) graph: Graph,
    /// What each task reads that comes over no edge; and the sum of those files, each once.
    pub(crate) outside_reads: Vec<f64>,
    pub(crate) outside_bytes: f64,
    /// Every file, and one for each edge that has bytes of its own.
    pub(crate) files: FileUses,
    pub(crate) repairs: Repairs,
}

impl WorkflowFormat {
    /// The format that a file's content, or else its name, shows.
    pub(crate) fn of(path: &Path) -> Result<Option<Self>> {
        let mut lines = Lines::open(path)?;
        let (extension, head) = (lines.extension(), lines.head()?.join("\n"));
        let opening = head.trim_start();
        let opens_dot = |line: &str| {
            ["digraph", "strict digraph"].iter().any(|word| {
                line.trim_start()
                    .strip_prefix(word)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '{']))
            })
        };
        // Records of tasks may have a field `workflow` too, but no object in it.
        let squeezed: String = head.split_whitespace().take(10_000).collect();
        let is_instance = squeezed.contains("\"workflow\":{")
            || (squeezed.contains("\"schemaVersion\":") && opening.lines().next() == Some("{"));
        Ok(match extension.as_str() {
            _ if opening.starts_with('<') => {
                (head.contains("adag") || extension == "dax").then_some(Self::Dax)
            }
            _ if opening.starts_with('{') => is_instance.then_some(Self::Wfformat),
            "dot" | "gv" => Some(Self::Dot),
            "stg" => Some(Self::Stg),
            _ => head.lines().any(opens_dot).then_some(Self::Dot),
        })
    }
}

impl Workflow {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        // The file is known to be a workflow, so less proof will do than `of` asks for.
        let format = match (WorkflowFormat::of(path)?, lines.first_words(&['#'])?.as_slice()) {
            (Some(format), _) => format,
            (None, [first, ..]) if first.starts_with('<') => WorkflowFormat::Dax,
            (None, [first, ..]) if first.starts_with('{') => WorkflowFormat::Wfformat,
            (None, [count] | [count, _]) if count.parse::<usize>().is_ok() => WorkflowFormat::Stg,
            (None, []) => return Err(lines.empty()),
            _ => {
                return Err(Error::at_line(
                    path,
                    1,
                    "this is no DAX, WfFormat, DOT or STG file; a table of tasks goes in workload.file, and one of edges in workload.edges",
                ));
            }
        };
        let text = |lines: Lines| lines.into_text(limits::WHOLE_FILE_BYTES);
        let draft = match format {
            WorkflowFormat::Dax => dax::read(path, &text(lines)?)?,
            WorkflowFormat::Wfformat => wfformat::read(path, &text(lines)?)?,
            WorkflowFormat::Dot => dot::read(path, &text(lines)?)?,
            WorkflowFormat::Stg => stg::read(lines)?,
        };
        draft.finish(path, format)
    }

    pub(crate) fn critical_path(&self) -> Time {
        self.graph
            .longest_paths(|task| self.works[task.index()])
            .into_iter()
            .max()
            .unwrap_or_default()
    }
}

/// A workflow that is submitted.
pub(crate) struct Submission {
    pub(crate) name: String,
    pub(crate) workflow: Arc<Workflow>,
    pub(crate) arrival: Time,
}

impl Workload {
    /// The submissions must be in order of arrival. `scale` multiplies all work.
    pub(crate) fn of_workflows(submissions: &[Submission], scale: f64) -> Result<Self, String> {
        let (mut all, mut edges) = (Self { names_all_files: true, ..Self::default() }, Vec::new());
        for (number, Submission { name, workflow, arrival }) in submissions.iter().enumerate() {
            let first = all.tasks.len();
            all.tasks.extend(
                workflow
                    .works
                    .iter()
                    .map(|work| Task { arrival: *arrival, work: work.scaled(scale) }),
            );
            all.bytes.extend(&workflow.outside_reads);
            all.files.append(&workflow.files, first);
            for own in workflow.names.iter() {
                all.names.push(&if submissions.len() == 1 {
                    own
                } else {
                    format!("{number}/{own}").into()
                });
            }
            let moved = |task: TaskId| first + task.index();
            edges.extend(
                workflow
                    .graph
                    .edges()
                    .map(|edge| Edge::new(moved(edge.parent), moved(edge.child), edge.bytes)),
            );
            all.workflows.push((name.clone(), first..all.tasks.len()));
        }
        let jobs =
            all.workflows.iter().enumerate().flat_map(|(job, own)| own.1.clone().map(move |_| job));
        let name = |task| all.workflows.partition_point(|own| own.1.end <= task).to_string();
        all.labels = Labels::of_jobs(jobs, name).into();
        all.graph = Some(Arc::new(Graph::new(all.tasks.len(), edges, |task| all.name(task))?));
        Ok(all)
    }
}
