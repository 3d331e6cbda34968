//! Uses every public item that version 0.2.0 added, with its exact type. It compiles against that
//! release, and so must against every later one. Never edit it.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use idlegrid::{
    AttemptId, Catalog, Classifier, Error, Examples, Experiment, Fate, Field, Forecast, Future,
    MachineId, Outcome, Phase, Plan, Policy, Predictor, Program, Results, Run, Samples, Scenario,
    Simulation, Source, Status, Stint, TaskId, TaskState, Time, UserError, View,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone)]
struct Everything;

impl Policy for Everything {
    fn decide(&mut self, plan: &mut Plan<'_>) {
        let Some((task, machine)) = plan.pending().zip(plan.machines()).next() else { return };
        read(plan, task, machine);
        let future: Future = Future::new()
            .goes_down(machine, Time::ZERO)
            .comes_up(machine, Time::ZERO)
            .arrives(Time::ZERO, Time::ZERO)
            .takes(task, 2.0_f64);
        let _: Result<Outcome, Error> = Simulation::resume(plan, &future).map(Simulation::finish);
        let _: [(); 6] = [
            plan.assign_at(task, machine, 0_usize),
            plan.take_back(&[task]),
            plan.start_queued(),
            plan.cancel(task, machine),
            plan.limit_wait(task, Time::NEVER),
            plan.record_choice("own"),
        ];
    }
}

fn read(view: &View, task: TaskId, machine: MachineId) {
    let _: [Time; 4] = [
        view.ready_at(machine, 0_usize),
        view.typical_waste(machine),
        view.transfer_time(1.0_f64),
        view.data_wait(task, machine),
    ];
    let _: [f64; 6] = [
        view.server_up(),
        view.server_down(),
        view.bandwidth_down(machine),
        view.bandwidth_up(machine),
        view.cached_bytes(task, machine),
        view.share(machine),
    ];
    let _: [usize; 3] = [view.host(machine), view.site(machine), view.job(task)];
    let _: (bool, TaskState) = (view.speeds_are_new(), view.state(task));
    let _: (Option<Time>, Option<Phase>) = (view.deadline(task), view.phase(machine));
    let _: Option<(MachineId, Time)> = view.completed_on(task);
    let _: Option<AttemptId> = view.running(machine).map(|running| running.attempt);
    let _: Vec<(TaskId, f64)> = view.parents(task).chain(view.children(task)).collect();
    let _: Vec<(u32, f64)> = view.inputs(task).chain(view.outputs(task)).collect();
    let _: (Vec<TaskId>, Vec<u32>) = (view.blocked().collect(), view.cache(machine).collect());
    let _: Option<Field<'_>> = view.column(task, "name");
}

impl Predictor for Everything {
    fn predict(&mut self, samples: &Samples<'_>) -> Result<Forecast, UserError> {
        let _: (Time, Time, usize) = (samples.now(), samples.step(), samples.count());
        let _: usize = samples.machines().len();
        let states = |machine: MachineId| -> Vec<bool> {
            vec![samples.is_up(machine, 0_usize), samples.stayed_up(machine, 0_usize)]
        };
        let _ = Forecast::Hazards(vec![vec![0.5_f64]]);
        Ok(Forecast::States(samples.machines().map(states).collect()))
    }
}

impl Classifier for Everything {
    fn fit(&mut self, examples: &Examples) -> Result<(), UserError> {
        let _: [usize; 3] = [examples.classes(), examples.features().len(), examples.rows().len()];
        let _: (Vec<&str>, u64) = (examples.features().collect(), examples.seed());
        let _: Vec<(&[f64], usize)> = examples.rows().collect();
        Ok(())
    }

    fn predict(&self, _: &[f64]) -> Result<usize, UserError> {
        let error: Box<dyn std::error::Error + Send + Sync> = "none".into();
        Err(error)
    }
}

fn catalog() -> Catalog {
    Catalog::new()
        .policy::<Everything>("a", || Everything)
        .policy_with::<Vec<u8>, Everything>("b", |_| Everything)
        .predictor::<Everything>("c", || Everything)
        .predictor_with::<Vec<u8>, Everything>("d", |_| Everything)
        .classifier::<Everything>("e", || Everything)
        .classifier_with::<Vec<u8>, Everything>("f", |_| Everything)
        .build_id("id")
}

fn experiment() -> Result<Results, Error> {
    let _: [Source; 2] = [Source::file("s.toml")?, Source::value(&[1])?];
    let scenario: Scenario = Source::text("").set("a=1").relative_to(".").load(&catalog())?;
    let _: &[String] = scenario.warnings();
    let mut experiment = Experiment::new(scenario)?.figures(true).schedules(true).allow_exec(true);
    let ids: Vec<String> = experiment.run_ids().collect();
    let (mut simulation, mut policy): (Simulation, Box<dyn Policy>) = experiment.start(&ids[0])?;
    let _: Option<Plan<'_>> = simulation.next_decision();
    let _: Option<Plan<'_>> = simulation.decision();
    look_back(simulation.run(&mut *policy));
    let mut results: Results = experiment.run("out")?;
    results.write_report()?;
    let _: (Vec<String>, Option<&Path>) = (results.warnings(), results.moved_aside());
    for run in results.runs() {
        let _: [&str; 3] = [run.policy(), run.predictor(), run.note()];
        let _: (String, usize, Status) = (run.id(), run.replication(), run.status());
        let _: (Option<&str>, Option<f64>) = (run.swept("key"), run.number("column"));
    }
    Results::open("out")
}

fn look_back(outcome: Outcome) {
    let _: (Status, String) = (outcome.status(), outcome.note());
    let _: (Time, Option<Time>) = (outcome.end, outcome.makespan);
    let _: [usize; 3] = [outcome.completed, outcome.abandoned, outcome.unfinished];
    let _: [u64; 2] = [outcome.attempts, outcome.failures];
    let schedule: Vec<Stint> = outcome.schedule;
    for Stint { attempt, task, machine, start, end, fate, .. } in schedule {
        let _: (usize, TaskId, MachineId, Time, Time, Fate) =
            (attempt.index(), task, machine, start, end, fate);
    }
}

fn explain(error: Error) {
    match error {
        Error::Input { file, line, cause, .. } => {
            let _: (Option<PathBuf>, Option<u64>, String) = (file, line, cause);
        }
        Error::Write { path, source, .. } => drop::<(PathBuf, io::Error)>((path, source)),
        Error::Failed(cause) => drop::<String>(cause),
        _ => {}
    }
}

fn is_word<T: Copy + Debug + Eq + Send + Sync>(_: &[T]) {}

fn is_value<T: Clone + Debug + PartialEq + Send + Sync>() {}

fn is_key<T: Copy + Debug + Display + Ord + Hash>() {}

fn is_hashed<T: Hash>() {}

fn is_stored<T: Serialize + DeserializeOwned>() {}

fn is_blank<T: Clone + Default + Send + Sync>() {}

fn is_copied<T: Copy>() {}

fn is_sent<T: Send + 'static>() {}

fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

fn main() -> ExitCode {
    use Fate::{Cancelled, Failed, Suspended, Unfinished};
    use TaskState::{Abandoned, Blocked, Pending, Queued, Running};
    is_word(&[Fate::Completed, Failed, Cancelled, Suspended, Unfinished]);
    is_word(&[Pending, Queued, Running, TaskState::Completed, Abandoned, Blocked]);
    is_word(&[Status::Complete, Status::Incomplete, Status::Error]);
    is_word(&[Phase::Downloading, Phase::Computing, Phase::Uploading]);
    let _: [Field<'_>; 2] = [Field::Number(1.0_f64), Field::Text(Cow::Borrowed("text"))];
    let _ = (is_value::<Outcome>, is_value::<Stint>, is_value::<Forecast>, is_value::<Field<'_>>);
    let _ = (is_key::<AttemptId>, is_hashed::<TaskState>, is_stored::<Status>, is_error::<Error>);
    let _ = (is_blank::<Catalog>, is_blank::<Future>, is_blank::<Outcome>, Source::clone);
    let _ = (is_copied::<Run<'_>>, is_copied::<Stint>, is_sent::<Simulation>);
    let _: Result<Results, ()> = experiment().map_err(explain);
    Program::from(catalog()).main()
}
