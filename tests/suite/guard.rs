//! Users' code that fails, panics or hangs ends only the runs that need it.

use idlegrid::{
    Catalog, Classifier, Examples, Forecast, Plan, Policy, Predictor, Samples, Status, Time,
    UserError,
};

use crate::support::Lab;

/// It misbehaves in the way that the scenario names.
#[derive(Clone, Copy, serde::Deserialize)]
struct Broken {
    how: How,
    /// A policy behaves until this many seconds into the run, and a classifier in training, if this is set.
    after: Option<i64>,
}

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum How {
    Panics,
    Hangs,
    Refuses,
    Errs,
}

impl Broken {
    /// `Ok` where its answer is to be a wrong one.
    fn misbehave(self) -> Result<(), UserError> {
        match self.how {
            How::Panics => panic!("boom"),
            How::Hangs => loop {
                std::thread::park();
            },
            How::Refuses => Err("no".into()),
            How::Errs => Ok(()),
        }
    }
}

impl Policy for Broken {
    fn decide(&mut self, plan: &mut Plan) {
        if plan.now() >= Time::from_secs(self.after.unwrap_or(0)) {
            match self.misbehave() {
                Ok(()) => plan.wake_at(Time::ZERO),
                Err(cause) => plan.fail(cause),
            }
        }
        for task in plan.pending().collect::<Vec<_>>() {
            if let Some(offer) = plan.best_offer(task) {
                plan.assign(task, offer.machine);
            }
        }
    }
}

impl Predictor for Broken {
    fn predict(&mut self, samples: &Samples) -> Result<Forecast, UserError> {
        self.misbehave().map(|()| Forecast::Hazards(vec![vec![1.5]; samples.machines().len()]))
    }
}

impl Classifier for Broken {
    fn fit(&mut self, _: &Examples) -> Result<(), UserError> {
        if self.after.is_some() { Ok(()) } else { self.misbehave() }
    }

    fn predict(&self, _: &[f64]) -> Result<usize, UserError> {
        self.misbehave().map(|()| 99)
    }
}

/// Runs the settings, and returns the notes of the runs with errors. Just `sound` runs must be complete.
fn notes(settings: &str, sound: &[&str]) -> Vec<String> {
    let catalog = Catalog::new()
        .policy_with("broken", Broken::clone)
        .policy("stillborn", || -> Broken { panic!("not made") })
        .predictor_with("blind", Broken::clone)
        .classifier_with("dull", Broken::clone);
    let scenario = format!(
        "trace = {{ model = 'microsoft', machines = 4 }}\nworkload = {{ tasks = 8, work = '1h' }}
        scheduler.timeout = 1\nselector.cases = 12\nselector.learn_from = 'rehearsals'\nprediction.history = '1d'\n{settings}"
    );
    let lab = Lab::new();
    let results = lab.experiment(&scenario, &catalog).run(lab.path("out")).unwrap();
    let with = |status| results.runs().filter(move |run| run.status() == status);
    assert_eq!(with(Status::Complete).map(|run| run.id()).collect::<Vec<_>>(), sound);
    assert!(lab.read("out/report.html").contains("did not complete"));
    with(Status::Error).map(|run| run.note().to_owned()).collect()
}

const TOO_LONG: &str = "within 1 s; if it needs longer, raise scheduler.timeout";

#[test]
fn a_policy_ends_only_its_own_run() {
    let broken =
        |how| format!("{{ name = 'broken', label = '{how}', how = '{how}', after = 3600 }}");
    let policies = ["panics", "hangs", "refuses"].map(broken).join(", ");
    assert_eq!(
        notes(
            &format!("scheduler.policies = [{policies}, 'stillborn', 'minql']"),
            &["minql_none_0"]
        ),
        [
            "policy panics failed at 3600 s: it panicked: boom".to_owned(),
            format!("policy hangs failed at 3600 s: it made no decision {TOO_LONG}"),
            "policy refuses failed at 3600 s: no".to_owned(),
            "policy stillborn failed at 0 s: it panicked: not made".to_owned(),
        ]
    );
}

#[test]
fn a_candidate_ends_only_the_runs_of_selectors() {
    for (how, cause) in [
        ("panics", "panicked: boom".to_owned()),
        ("hangs", format!("made no decision {TOO_LONG}")),
        ("errs", "failed: it asked to be woken at 0 s, which is not in the future".to_owned()),
    ] {
        let settings = format!(
            "scheduler.policies = ['best-selection', 'ep-nnge', 'minql']
            selector.candidates = ['min-min', {{ name = 'broken', label = 'b', how = '{how}' }}]"
        );
        let notes = notes(&settings, &["minql_none_0"]);
        let starts = [
            "policy best-selection failed at 0 s: ",
            "policy ep-nnge failed at 0 s: in training case 0, ",
        ];
        assert_eq!(notes.len(), 2);
        for (note, start) in notes.iter().zip(starts) {
            assert!(
                note.starts_with(start) && note.ends_with(&format!("its candidate `b` {cause}")),
                "{note}"
            );
        }
    }
}

#[test]
fn a_candidate_is_guarded_when_it_has_been_chosen_too() {
    // No training case lasts for three years, and the run's second task arrives only then.
    for (how, cause) in [("panics", "panicked: boom"), ("hangs", TOO_LONG)] {
        let catalog = Catalog::new().policy_with("broken", Broken::clone);
        let lab = Lab::new();
        lab.write("tasks.csv", "task,arrival,work\n0,0,10\n1,100000000,10");
        let scenario = format!(
            "workload.file = 'tasks.csv'\nscheduler = {{ timeout = 1, policies = ['majority', 'minql'] }}
            selector = {{ cases = 2, candidates = [{{ name = 'broken', how = '{how}', after = 100000000 }}] }}"
        );
        let results = lab.experiment(&scenario, &catalog).run(lab.path("out")).unwrap();
        let notes: Vec<&str> = results.runs().map(|run| run.note()).collect();
        let start = "policy majority failed at 100000000 s: its candidate `broken(";
        assert!(
            notes[0].starts_with(start) && notes[0].ends_with(cause) && notes[1].is_empty(),
            "{notes:?}"
        );
    }
}

#[test]
fn users_code_may_use_all_threads_itself() {
    struct Parallel;
    impl Policy for Parallel {
        fn decide(&mut self, plan: &mut Plan) {
            assert_eq!(rayon::join(|| 1, || 2), (1, 2));
            Broken { how: How::Errs, after: Some(i64::MAX) }.decide(plan);
        }
    }
    let replications = 2 * rayon::current_num_threads();
    let scenario = format!(
        "experiment.replications = {replications}\nworkload = {{ tasks = 1, work = 1 }}\nscheduler.policies = ['parallel']"
    );
    let (lab, catalog) = (Lab::new(), Catalog::new().policy("parallel", || Parallel));
    let results = lab.experiment(&scenario, &catalog).run(lab.path("out")).unwrap();
    assert!(results.runs().all(|run| run.status() == Status::Complete));
}

#[test]
fn a_predictor_ends_only_the_runs_that_use_it() {
    let blind = |how| format!("{{ name = 'blind', how = '{how}' }}");
    let predictors = ["panics", "hangs", "refuses", "errs"].map(blind).join(", ");
    let settings =
        format!("scheduler.policies = ['minql']\nprediction.predictors = [{predictors}, 'uptime']");
    let causes = [
        "panicked: boom".to_owned(),
        format!("made no forecast {TOO_LONG}"),
        "failed: no".to_owned(),
        "failed: the hazard 1.5 is not between 0 and 1".to_owned(),
    ];
    assert_eq!(
        notes(&settings, &["minql_uptime_0"]),
        causes.map(|cause| format!("policy minql failed at 0 s: the predictor `blind` {cause}"))
    );
}

#[test]
fn a_classifier_ends_only_the_runs_of_its_selector() {
    for when in ["", ", after = 0"] {
        let dull = |how| format!("{{ name = 'dull', label = '{how}', how = '{how}'{when} }}");
        let hows = ["panics", "hangs", "refuses", "errs"];
        let settings = format!("scheduler.policies = [{}, 'nnge']", hows.map(dull).join(", "));
        let causes = [
            "panicked: boom".to_owned(),
            format!("made no progress {TOO_LONG}"),
            "failed: no".to_owned(),
            "failed: it answered 99, but there are 7 classes".to_owned(),
        ];
        let wanted = hows.iter().zip(causes).map(|(how, cause)| {
            format!("policy {how} failed at 0 s: the classifier `dull` {cause}")
        });
        assert_eq!(notes(&settings, &["nnge_none_0"]), wanted.collect::<Vec<_>>());
    }
}
