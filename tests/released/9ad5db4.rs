//! Uses every public item of release 9ad5db4, with its exact type. It compiles against that
//! release, and so must against every later one. Never edit it.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Deref, Sub, SubAssign};
use std::process::ExitCode;
use std::rc::Rc;

use idlegrid::{MachineId, Offer, Plan, Policy, Program, Running, TaskId, Time, View};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A policy need not be `Send`.
struct Everything(Rc<()>);

impl Policy for Everything {
    fn decide(&mut self, plan: &mut Plan<'_>) {
        let _: &View = Deref::deref(plan);
        let machines: Vec<MachineId> = exact_size(plan.machines()).collect();
        let Some(task) = plan.pending().next_back() else { return };
        read(plan, task, machines[Rc::strong_count(&self.0)]);
        if let Some(Offer { completion, machine, .. }) = plan.best_offer(task) {
            let _: [(); 5] = [
                plan.assign(task, machine),
                plan.copy(task, machine),
                plan.take_back_queued(),
                plan.wake_at(completion),
                plan.fail(task),
            ];
        }
        // The list of machines does not borrow the plan.
        for machine in plan.machines() {
            plan.assign(task, machine);
        }
    }
}

fn exact_size<I: ExactSizeIterator>(items: I) -> I {
    items
}

fn read(view: &View, task: TaskId, machine: MachineId) {
    let now: Time = view.now();
    let _: [Time; 6] = [
        view.ready(machine),
        view.arrival(task),
        view.work(task),
        view.estimate(task, machine),
        view.completion(task, machine),
        view.completion_after(task, machine, now),
    ];
    let _: [bool; 4] =
        [view.is_pass(), view.is_up(machine), view.is_idle(machine), view.forecast_is_new()];
    let _: [f64; 4] = [
        view.speed(machine),
        view.size(task),
        view.stretch(machine),
        view.survival(machine, now, now),
    ];
    let _: [usize; 4] = [view.up_count(), view.load(machine), task.index(), machine.index()];
    let _: (u64, u32, &[MachineId]) = (view.seed(), view.failures(task), view.changed_machines());
    let _: Option<(MachineId, Time)> = view.queued_on(task);
    let _: Vec<MachineId> = view.up_machines().chain(view.running_on(task)).collect();
    let _: Vec<TaskId> = view.queue(machine).collect();
    let fields = |Running { task, start, expected_end, .. }| (task, start, expected_end);
    let _: Option<(TaskId, Time, Time)> = view.running(machine).map(fields);
}

fn is_plain<T: Copy + Debug + Eq + Send + Sync>() {}

fn is_ordered<T: Ord>() {}

fn is_key<T: Copy + Debug + Display + Ord + Hash + Send + Sync>() {}

fn is_amount<T>()
where
    T: Default + Add<Output = T> + Sub<Output = T> + AddAssign + SubAssign + Sum,
    T: Serialize + DeserializeOwned + schemars::JsonSchema,
{
}

fn main() -> ExitCode {
    const MICROS: i64 = Time::from_secs(1).as_micros() + Time::from_micros(1).as_micros();
    let _: (i64, f64, Time) = (MICROS, Time::ZERO.as_secs(), Time::NEVER);
    let _ = (is_key::<Time>, is_key::<TaskId>, is_key::<MachineId>, is_amount::<Time>);
    let _ = (is_plain::<Offer>, is_plain::<Running>, is_ordered::<Offer>);
    let _: (Program, Box<dyn Policy>) = (Program::default(), Box::new(Everything(Rc::new(()))));
    Program::new()
        .policy::<Everything>("plain", || Everything(Rc::new(())))
        .policy_with::<Vec<u8>, Everything>("with", |_| Everything(Rc::new(())))
        .main()
}
