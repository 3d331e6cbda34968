//! A simulation that is stepped from outside, or resumed from a view.

use idlegrid::{
    Catalog, Error, Future, MachineId, Outcome, Plan, Policy, Simulation, Status, TaskId,
    TaskState, Time,
};

use crate::support::{CLASSIFIERS, Lab, POLICIES, pick};
use crate::worlds::{SECOND, World};

const RECOVERIES: [&str; 3] = [
    "",
    "recovery = { checkpoint = { every = '2h', cost = '5m' }, copies.when = 'tail' }",
    "recovery.on_failure = 'suspend'",
];

/// As `Lab::attempts` gives a stored schedule.
fn attempts(outcome: &Outcome) -> Vec<String> {
    let line = |stint: &idlegrid::Stint| {
        let fate = format!("{:?}", stint.fate).to_lowercase();
        format!("{} {} {}-{} {fate}", stint.task, stint.machine, stint.start, stint.end)
    };
    outcome.schedule.iter().map(line).collect()
}

fn seconds(count: i64) -> Time {
    Time::from_secs(count)
}

#[test]
fn a_run_stepped_from_outside_equals_the_same_run_made_in_one_call() {
    for recovery in RECOVERIES {
        let scenario = format!(
            "trace = {{ model = 'microsoft', machines = 8 }}\nmachines.heterogeneity = 3\n{recovery}
            workload = {{ tasks = 25, work.uniform = ['5h', '40h'], arrivals.poisson = '1h', estimate_error = 0.3 }}
            scheduler.policies = [{POLICIES}, {CLASSIFIERS}]\nselector.cases = 6
            prediction = {{ predictors = ['none', 'jaccard'], history = '2d' }}"
        )
        .replace("'local-search'", "{ name = 'local-search', steps = 2000 }");
        let lab = Lab::in_memory();
        let (runs, mut experiment) =
            (lab.run(&scenario), lab.experiment(&scenario, &Catalog::new()));
        assert!(experiment.run_ids().eq(runs.iter().map(|run| run["run"].clone())));
        for run in runs {
            let (mut simulation, mut policy) = experiment.start(&run["run"]).unwrap();
            while simulation.next_decision().is_some() {
                policy.decide(&mut simulation.decision().unwrap());
            }
            let stepped = simulation.finish();
            assert_eq!(attempts(&stepped), lab.attempts(&run), "{}", run["run"]);
            let totals = format!("{} {}", stepped.makespan.unwrap(), stepped.failures);
            assert_eq!(totals, pick(&run, "makespan_s failures"));
            let (simulation, mut policy) = experiment.start(&run["run"]).unwrap();
            assert_eq!(simulation.run(&mut *policy), stepped);
        }
    }
}

/// Two machines of speed 1, and tasks of 10, 20 and 30 s.
fn small(more: &str) -> (Simulation, Box<dyn Policy>) {
    let lab = Lab::new();
    lab.write("tasks.csv", "task,arrival,work\n0,0,10\n1,0,20\n2,0,30");
    let scenario = format!(
        "machines.count = 2\nworkload.file = 'tasks.csv'\nscheduler.policies = ['work-queue']\n{more}"
    );
    lab.experiment(&scenario, &Catalog::new()).start("work-queue_none_0").unwrap()
}

fn ids(plan: &Plan) -> (Vec<TaskId>, Vec<MachineId>) {
    (plan.pending().collect(), plan.machines().collect())
}

#[test]
fn a_simulation_moves_between_threads_in_the_middle_of_a_run() {
    let (mut simulation, mut policy) = small("");
    policy.decide(&mut simulation.next_decision().unwrap());
    let elsewhere = std::thread::spawn(move || simulation.run(&mut *small("").1));
    assert_eq!(elsewhere.join().unwrap().makespan, Some(seconds(40)));
}

#[test]
fn tasks_pass_through_their_states_and_a_run_can_be_cut_off() {
    let (mut simulation, _) = small("");
    let mut plan = simulation.next_decision().unwrap();
    let (tasks, machines) = ids(&plan);
    let states = |plan: &Plan| tasks.iter().map(|&task| plan.state(task)).collect::<Vec<_>>();
    plan.assign(tasks[1], machines[0]);
    plan.assign_at(tasks[0], machines[0], 0);
    assert_eq!([0, 1, 9].map(|at| plan.ready_at(machines[0], at)), [0, 10, 30].map(seconds));
    plan.start_queued();
    assert_eq!(states(&plan), [TaskState::Running, TaskState::Queued, TaskState::Pending]);
    let mut plan = simulation.next_decision().unwrap();
    plan.take_back(&[tasks[1]]);
    assert_eq!(states(&plan), [TaskState::Completed, TaskState::Pending, TaskState::Pending]);
    assert!(plan.pending().eq([tasks[2], tasks[1]]));
    let outcome = simulation.finish();
    assert_eq!(
        (outcome.status(), outcome.end, outcome.unfinished),
        (Status::Incomplete, seconds(10), 2)
    );
}

#[test]
fn each_illegal_move_ends_the_run_with_its_cause() {
    type Move = fn(&mut Plan, TaskId, MachineId);
    let cases: [(Move, &str); 3] = [
        (|plan, task, _| plan.take_back(&[task]), "took back task 0, which is not queued"),
        (|plan, task, _| plan.limit_wait(task, Time::ZERO), "not in the future"),
        (|plan, task, machine| plan.copy(task, machine), "which is not running"),
    ];
    for (make, cause) in cases {
        let (mut simulation, _) = small("");
        let mut plan = simulation.next_decision().unwrap();
        let (tasks, machines) = ids(&plan);
        make(&mut plan, tasks[0], machines[0]);
        assert!(simulation.next_decision().is_none());
        let outcome = simulation.finish();
        assert!(outcome.status() == Status::Error && outcome.note().contains(cause), "{cause}");
    }
}

/// Resumes `small` at 10 s, when task 0 has completed, task 1 has run for 10 s and task 2 is pending.
fn resumed(
    more: &str,
    future: impl Fn(&[TaskId], &[MachineId]) -> Future,
) -> Result<Outcome, Error> {
    let (mut simulation, mut policy) = small(more);
    let mut plan = simulation.next_decision().unwrap();
    let (tasks, machines) = ids(&plan);
    policy.decide(&mut plan);
    let tried =
        Simulation::resume(&simulation.next_decision().unwrap(), &future(&tasks, &machines));
    let outcome = tried.map(|tried| tried.run(&mut *small("").1));
    // The run that was looked ahead from goes on as if nothing had happened.
    policy.decide(&mut simulation.decision().unwrap());
    let (again, mut fresh) = small(more);
    assert_eq!(simulation.run(&mut *policy), again.run(&mut *fresh));
    outcome
}

#[test]
fn a_resumed_simulation_follows_the_future_that_it_is_handed() {
    let plain = resumed("", |_, _| Future::new()).unwrap();
    assert_eq!(attempts(&plain), ["1 1 0-20 completed", "2 0 10-40 completed"]);
    assert_eq!((plain.completed, plain.makespan), (2, Some(seconds(30))));

    // Task 1 has 10 s left, which take 25.
    let slow =
        resumed("", |tasks, _| Future::new().takes(tasks[1], 2.5).arrives(seconds(12), seconds(4)));
    assert_eq!(
        attempts(&slow.unwrap()),
        ["1 1 0-35 completed", "2 0 10-40 completed", "3 1 35-39 completed"]
    );

    let outage = |_: &[TaskId], machines: &[MachineId]| {
        Future::new().comes_up(machines[1], seconds(18)).goes_down(machines[1], seconds(15))
    };
    let restarted = resumed("", outage).unwrap();
    assert_eq!(
        attempts(&restarted),
        ["1 1 0-15 failed", "2 0 10-40 completed", "1 1 18-38 completed"]
    );
    let suspended = resumed("recovery.on_failure = 'suspend'", outage).unwrap();
    assert_eq!(
        attempts(&suspended),
        ["1 1 0-15 suspended", "2 0 10-40 completed", "1 1 18-23 completed"]
    );
    let is_same_attempt =
        |outcome: &Outcome| outcome.schedule[0].attempt == outcome.schedule[2].attempt;
    assert_eq!([&restarted, &suspended].map(is_same_attempt), [false, true]);

    // By 15 s, task 1 has saved 12 s of its 20.
    let saved = resumed("recovery.checkpoint = { every = 6, cost = 0, restore = 1 }", outage);
    assert_eq!(attempts(&saved.unwrap())[2], "1 1 18-27 completed");
}

#[test]
fn a_return_in_a_made_up_future_leaves_no_forecast_in_the_run() {
    let lab = Lab::new().with_table("up.csv", "machine,start,end", "a,0,1000 b,900,1000");
    let scenario = "trace.file = 'up.csv'\nworkload = { tasks = 2, work = 10 }
        scheduler.policies = ['mct']\nprediction.predictors = ['uptime']";
    let mut experiment = lab.experiment(scenario, &Catalog::new());
    let mut simulation = experiment.start("mct_uptime_0").unwrap().0;
    let plan = simulation.next_decision().unwrap();
    let down = ids(&plan).1[1];
    let mut tried = Simulation::resume(&plan, &Future::new().comes_up(down, seconds(1))).unwrap();
    tried.next_decision();
    assert!(tried.next_decision().unwrap().survival(down, seconds(1), seconds(10)) > 0.0);
    assert_eq!(plan.survival(down, seconds(1), seconds(10)), 0.0);
}

#[test]
fn a_checkpoint_that_a_copy_started_from_counts_once() {
    let scenario = "machines.count = 2\nworkload = { tasks = 1, work = 100 }
        recovery.checkpoint = { every = 1, cost = 0 }\nscheduler.policies = ['work-queue']";
    let mut experiment = Lab::new().experiment(scenario, &Catalog::new());
    let (mut simulation, mut policy) = experiment.start("work-queue_none_0").unwrap();
    let mut plan = simulation.next_decision().unwrap();
    let (tasks, machines) = ids(&plan);
    plan.assign(tasks[0], machines[0]);
    [40, 50].into_iter().for_each(|time| plan.wake_at(seconds(time)));
    simulation.next_decision().unwrap().copy(tasks[0], machines[1]);
    let both_fail =
        Future::new().goes_down(machines[0], seconds(55)).goes_down(machines[1], seconds(55));
    let future = both_fail.comes_up(machines[0], seconds(60));
    let resumed = Simulation::resume(&simulation.next_decision().unwrap(), &future).unwrap();
    assert_eq!(attempts(&resumed.run(&mut *policy))[2], "0 0 60-105 completed");
}

#[test]
fn a_future_that_cannot_follow_the_view_is_refused() {
    type Made = fn(&[TaskId], &[MachineId]) -> Future;
    let cases: [(Made, &str); 4] = [
        (|_, machines| Future::new().goes_down(machines[0], seconds(10)), "not between now"),
        (|_, machines| Future::new().comes_up(machines[0], seconds(11)), "is up already at 11 s"),
        (|tasks, _| Future::new().takes(tasks[1], f64::NAN), "cannot take NaN times"),
        (|_, _| Future::new().arrives(seconds(11), seconds(-1)), "cannot be -1 s"),
    ];
    for (future, wanted) in cases {
        let refusal = resumed("", future).unwrap_err();
        assert!(
            matches!(&refusal, Error::Input { cause, .. } if cause.contains(wanted)),
            "{refusal}"
        );
    }
}

/// What truly follows the view in a world that holds its last states.
fn true_future(world: &World, plan: &Plan) -> Future {
    let (now, mut future) = (plan.now().as_micros(), Future::new());
    for &(arrival, work) in world.tasks.iter().filter(|task| task.0 * SECOND > now) {
        future = future.arrives(seconds(arrival), seconds(work));
    }
    for machine in plan.machines() {
        for second in now / SECOND + 1..world.end - world.start {
            future = match [second - 1, second].map(|at| world.is_up(machine.index(), at * SECOND))
            {
                [true, false] => future.goes_down(machine, seconds(second)),
                [false, true] => future.comes_up(machine, seconds(second)),
                _ => future,
            };
        }
    }
    future
}

#[test]
fn resumed_with_the_true_future_a_run_ends_as_it_would_have() {
    let (mut resumptions, mut suspended) = (0, 0);
    let recoveries = [
        "on_failure = 'restart'",
        "on_failure = 'suspend'",
        "on_failure = 'abandon'",
        "checkpoint = { every = 4, cost = 1, restore = 2 }",
        "on_failure = 'suspend'\ncheckpoint = { every = 4, cost = 1 }",
        "checkpoint = { every = 2, cost = 1 }\ncopies = { when = 'tail', max = 3 }",
    ];
    for seed in 0..144 {
        let (lab, recovery) = (Lab::new(), recoveries[seed as usize / 2 % recoveries.len()]);
        let mut world = World { at_end: "hold", estimate_error: 0.0, ..World::random(seed) };
        if recovery.contains("copies") {
            // How far a copied task had come is worked out from its run time, which other speeds would round.
            world.speeds.fill(1.0);
        }
        let predictor = ["none", "jaccard"][seed as usize % 2];
        let scenario = format!(
            "{}policies = ['max-min']\n[recovery]\n{recovery}
            [prediction]\npredictors = ['{predictor}']\nstep = 4\nhistory = 120",
            world.write(&lab)
        );
        let mut experiment = lab.experiment(&scenario, &Catalog::new());
        let (mut simulation, mut policy) =
            experiment.start(&format!("max-min_{predictor}_0")).unwrap();
        let mut tried = Vec::new();
        while let Some(mut plan) = simulation.next_decision() {
            // A view does not say whether a pass is due, and at a pass none is.
            if plan.is_pass() && tried.len() < 8 {
                let resumed = Simulation::resume(&plan, &true_future(&world, &plan)).unwrap();
                tried.push((plan.now(), resumed.run(&mut *policy)));
                suspended += plan
                    .machines()
                    .filter(|&machine| !plan.is_up(machine) && plan.running(machine).is_some())
                    .count();
            }
            policy.decide(&mut plan);
        }
        let whole = simulation.finish();
        for (time, part) in tried {
            let later = |outcome: &Outcome| {
                let stints = outcome.schedule.iter().filter(|stint| stint.end > time);
                stints
                    .map(|s| (s.attempt, s.task, s.machine, s.start, s.end, s.fate))
                    .collect::<Vec<_>>()
            };
            assert_eq!(later(&part), later(&whole), "seed {seed}, from {time} s");
            resumptions += 1;
        }
    }
    assert!(resumptions > 100 && suspended > 10, "{resumptions} and {suspended}");
}
