//! Experiments as a library call.

use std::path::Path;

use idlegrid::{Catalog, Error, Experiment, Results, Source, Status};
use serde_json::json;

use crate::support::{Lab, project};

const SWEPT: &str = "experiment.replications = 2\ntrace = { model = 'microsoft', machines = 5 }
workload = { tasks = 9, work.uniform = ['1h', '30h'] }\nscheduler.policies = ['min-min', 'dmect']
sweep.machines.heterogeneity = [0, 3]";

#[test]
fn a_file_and_a_value_give_the_commands_results() {
    let lab = Lab::new();
    let rows = lab.run(SWEPT);
    let value = json!({
        "experiment": { "replications": 2 },
        "trace": { "model": "microsoft", "machines": 5 },
        "workload": { "tasks": 1, "work": { "uniform": ["1h", "30h"] } },
        "scheduler": { "policies": ["min-min", "dmect"] },
        "sweep": { "machines.heterogeneity": [0, 3] },
    });
    let sources = [
        Source::file(lab.path("s.toml")).unwrap(),
        Source::value(&value).unwrap().set("workload.tasks=9"),
    ];
    for (folder, source) in ["file", "value"].into_iter().zip(sources) {
        let experiment = Experiment::new(source.load(&Catalog::new()).unwrap()).unwrap();
        let results = experiment.figures(false).run(lab.path(folder)).unwrap();
        assert_eq!(lab.read(&format!("{folder}/runs.csv")), lab.read("out/runs.csv"));
        assert_eq!(results.runs().count(), 8);
        for (run, row) in results.runs().zip(&rows) {
            assert_eq!((run.id(), run.status()), (row["run"].clone(), Status::Complete));
            let names =
                [run.policy(), run.predictor(), run.swept("machines.heterogeneity").unwrap()];
            assert_eq!(
                names,
                ["policy", "predictor", "machines.heterogeneity"].map(|column| &row[column])
            );
            assert_eq!(run.number("makespan_s"), row["makespan_s"].parse().ok());
        }
        assert!(lab.call(&format!("verify {folder}")).ok().out.contains("all match"));
    }
}

#[test]
fn stored_results_open_and_get_their_report() {
    let lab = Lab::of_stored("v1");

    let mut results = Results::open(lab.path("run")).unwrap();
    assert!(results.warnings()[0].contains("too few replications"));
    results.write_report().unwrap();
    assert!(lab.read("run/report.html").contains("figures/makespan"));
    assert!(lab.read("run/figures/makespan.csv").contains("ep-nnge"));
}

#[test]
fn errors_say_what_kind_they_are_and_where() {
    let lab = Lab::new();
    lab.write("s.toml", "[workload]\ntasks = 1\nwork = 'soon'").write("file", "");
    let load = |source: Source, catalog: Catalog| source.load(&catalog).err().unwrap();
    let Error::Input { file, line, cause, .. } =
        load(Source::file(lab.path("s.toml")).unwrap(), Catalog::new())
    else {
        panic!("the input is at fault")
    };
    assert_eq!((file, line), (Some(lab.path("s.toml")), Some(3)));
    assert!(cause.starts_with("workload.work: `soon` is not a duration"), "{cause}");

    let unwritable =
        lab.experiment(SWEPT, &Catalog::new()).run(lab.path("file/out")).err().unwrap();
    assert!(matches!(unwritable, Error::Write { path, .. } if path.starts_with(lab.path("file"))));
    assert!(matches!(Results::open(Path::new("nowhere")), Err(Error::Input { .. })));

    let external = "workload = { tasks = 1, work = 1 }\nscheduler.policies = [{ name = 'external', command = ['true'] }]";
    let mut experiment = lab.experiment(external, &Catalog::new());
    let id = experiment.run_ids().next().unwrap();
    let refusals = [experiment.start(&id).err(), experiment.run(lab.path("out")).err()];
    assert!(
        refusals.iter().all(|refusal| refusal
            .as_ref()
            .unwrap()
            .to_string()
            .contains("--allow-exec"))
    );
}

#[test]
fn a_name_that_is_taken_is_refused() {
    struct Idle;
    impl idlegrid::Policy for Idle {
        fn decide(&mut self, _: &mut idlegrid::Plan) {}
    }
    let refusal =
        Source::text(SWEPT).load(&Catalog::new().policy("Min_Min", || Idle)).err().unwrap();
    assert_eq!(refusal.to_string(), "the policy name `Min_Min` is taken");
}

#[test]
fn stored_runs_are_reused_only_under_the_same_build_and_settings() {
    let lab = Lab::new();
    let stored_after = |build: &str, change: &str| {
        let source = Source::text(SWEPT).set(change).load(&Catalog::new().build_id(build));
        Experiment::new(source.unwrap()).unwrap().figures(false).run(lab.path("out")).unwrap();
        let journals =
            lab.list("out/store/v1").into_iter().filter(|name| name.ends_with(".journal"));
        journals
            .map(|name| lab.read(&format!("out/store/v1/{name}")).lines().count())
            .sum::<usize>()
    };
    let mut stored = stored_after("a", "experiment.seed=1");
    assert_eq!(stored, 8);
    for idle in
        ["scheduler.timeout=5", "prediction.lookahead=3", "selector.cases=7", "figures.notes=false"]
    {
        assert_eq!(stored_after("a", idle), stored, "{idle}");
    }
    let changes = [
        ("b", "experiment.seed=1"),
        ("a", "experiment.seed=2"),
        ("a", "trace.start=3w"),
        ("a", "workload.estimate_error=0.1"),
        ("a", "scheduler.reschedule=never"),
        ("a", "prediction.step=2h"),
        ("a", "prediction.history=1w"),
        ("a", "recovery.max_attempts=9"),
    ];
    for (build, change) in changes {
        stored += 8;
        assert_eq!(stored_after(build, change), stored, "{change}");
    }
}

#[test]
fn names_in_any_case_give_the_same_runs_and_ids() {
    let scenario = |[model, arrivals, failure, ties]: [&str; 4]| {
        Lab::new().run(&format!(
            "trace = {{ model = '{model}', machines = 4 }}\nrecovery.on_failure = '{failure}'
            workload = {{ tasks = 9, work = '9h', arrivals = '{arrivals}' }}\nscheduler.policies = ['mct']
            prediction.predictors = [{{ name = 'jaccard', ties = '{ties}' }}]
            sweep.prediction.predictors.jaccard.window = [3, 4]"
        ))
    };
    let plain = scenario(["microsoft", "at-once", "suspend", "majority"]);
    assert_eq!(plain[0]["predictor"], "jaccard(ties=majority)");
    assert_eq!(scenario(["Microsoft", "AT_ONCE", " Suspend", "Majority"]), plain);
}

#[test]
fn a_list_can_stand_for_a_table() {
    let runs = |workload: &str| Lab::new().run(&format!("workload = {{ tasks = 9, {workload} }}"));
    assert_eq!(
        runs("work.lognormal = ['1h', 0.5], arrivals.bursts = [3, '1h']"),
        runs(
            "work.lognormal = { median = '1h', sigma = 0.5 }, arrivals.bursts = { size = 3, every = '1h' }"
        )
    );
}

#[test]
#[ignore = "builds the examples"]
fn the_examples_of_the_library_run() {
    for (example, said) in [("step_by_hand", "Max-Min ends at"), ("own_predictor", "own-record: ")]
    {
        let line = format!(
            "{:?} run --quiet --release --manifest-path {:?} --example {example}",
            env!("CARGO"),
            project("Cargo.toml")
        );
        assert!(Lab::new().shell(&line).ok().out.contains(said), "{example}");
    }
}
