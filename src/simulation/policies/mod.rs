//! Scheduling policies, a file for each heuristic.
//!
//! `unmapped` is the plain way to map a batch. `sorted_by_work`, `tournament`, `machine_sieve`,
//! `sparse_sufferage` and `matrix_min_min` reach the same schedules faster, each for one shape of cost model.
//! `deferring` maps only as much of a batch as will be looked at.

mod blind;
mod copies;
mod data_aware;
mod deadlines;
mod deferring;
mod dmect;
mod external;
mod fair_share;
mod guarded;
mod hybrids;
mod immediate;
mod late;
mod layer;
mod list;
mod local_search;
mod machine_sieve;
mod matrix_min_min;
mod min_max;
mod minql;
mod selective;
mod sorted_by_work;
mod sparse_sufferage;
mod speculation;
mod sufferage;
#[cfg(test)]
mod tests;
mod tournament;
mod unmapped;
mod work_queue;

use std::sync::Arc;

pub(crate) use blind::{Random, RoundRobin};
pub(crate) use copies::Wqr;
pub(crate) use data_aware::{StorageAffinity, XSufferage};
pub(crate) use deadlines::Urgency;
pub(crate) use deferring::Deferring;
pub(crate) use dmect::Dmect;
pub(crate) use external::External;
pub(crate) use fair_share::FairShare;
pub(crate) use guarded::Role;
pub(crate) use hybrids::{Duplex, Rasa};
pub(crate) use immediate::Immediate;
pub(crate) use layer::Layer;
pub(crate) use list::{ListScheduler, Method};
pub(crate) use local_search::LocalSearch;
pub(crate) use min_max::End;
pub(crate) use minql::MinQl;
pub(crate) use selective::Selective;
pub(crate) use sufferage::{Sufferage, SufferagePass};
#[cfg(feature = "python")]
pub(crate) use unmapped::Twins;
pub(crate) use work_queue::WorkQueue;

use crate::base::units::{MachineId, TaskId};
use crate::simulation::model::{BySpeed, Shape, View};
use crate::simulation::plan::Plan;

/// Decides which task goes to which machine. Each run has a policy of its own.
pub trait Policy {
    /// Called once at each instant at which anything has happened, after all of its events.
    fn decide(&mut self, plan: &mut Plan<'_>);

    /// Whether it keeps track of the machines by their changes, and so must see every one of those.
    #[doc(hidden)]
    fn follows_changes(&self) -> bool {
        false
    }

    /// Called before a run in which nothing but the engine and the recovery's layer sees its moves.
    #[doc(hidden)]
    fn run_alone(&mut self) {}

    /// Called when a run has ended without a fault. An error becomes one.
    #[doc(hidden)]
    fn hear_outcome(&mut self, _describe: &dyn Fn() -> serde_json::Value) -> Result<(), String> {
        Ok(())
    }
}

/// Makes a policy for each run.
pub(crate) type PolicyMaker = Arc<dyn Fn() -> Box<dyn Policy> + Send + Sync>;

/// A policy that is ready to run: as an entry of a scenario, or as a selector's candidate.
#[derive(Clone)]
pub(crate) struct Strategy {
    pub(crate) label: Arc<str>,
    pub(crate) make: PolicyMaker,
    /// Whether it may call users' code, so that a run of it needs the guard.
    pub(crate) has_users_code: bool,
}

impl Strategy {
    pub(crate) fn built_in(label: &str, make: PolicyMaker) -> Self {
        Self { label: label.into(), make, has_users_code: false }
    }
}

/// The tasks that a batch policy maps now, oldest first: the pending ones, and in a pass the queued ones too.
fn batch(plan: &mut Plan) -> Vec<TaskId> {
    if plan.is_pass() {
        plan.take_back_queued();
    }
    oldest_pending(plan)
}

/// The pending tasks in order of arrival, or none while no machine is up.
fn oldest_pending(plan: &Plan) -> Vec<TaskId> {
    if plan.up_count() == 0 {
        return Vec::new();
    }
    let mut tasks: Vec<TaskId> = plan.pending().collect();
    tasks.sort_unstable();
    tasks
}

/// The shape of the cost model, if every offer for these tasks is just a wait plus work over speed.
fn straight_shape(view: &View, tasks: &[TaskId]) -> Option<BySpeed> {
    let Shape::BySpeed(shape) = view.shape() else { return None };
    let restores = |&task: &TaskId| view.pauses_to_restore(task);
    (view.has_straight_prices(shape) && !tasks.iter().any(restores)).then_some(shape)
}

/// The machine that is up and on which every task is shortest, if the cost model has one. A machine must be up.
fn fastest_for_all(plan: &mut Plan) -> Option<MachineId> {
    match plan.costs().shape() {
        Shape::BySpeed(shape) => Some(plan.fastest_up(shape)),
        Shape::ByMatrix(_) | Shape::Delayed | Shape::General => None,
    }
}

/// The machine that is up and on which the task is shortest, given what `fastest_for_all` found.
fn fastest_for(view: &View, task: TaskId, for_all: Option<MachineId>) -> Option<MachineId> {
    for_all.or_else(|| view.up_machines().min_by_key(|&machine| view.estimate(task, machine)))
}
