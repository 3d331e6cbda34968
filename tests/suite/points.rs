//! A case or a sweep point gives exactly what it gives as a scenario of its own, over random keys.
//!
//! A scenario is one choice from each of several groups of keys. The test knows which keys each choice
//! stands for, and so can write down any point as a plain scenario without asking how keys are merged.

use idlegrid::{Catalog, Experiment, Source};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use crate::support::{Lab, Row};
use crate::worlds::stream;

/// Keys of which a case may give any one choice in place of another.
struct Group {
    /// Each has all of its keys, with `;` between them.
    choices: &'static [&'static str],
    /// Keys of the scenario that hold on in a case, beside the choices that contain one of the words.
    siblings: &'static [(&'static str, &'static [&'static str])],
}

const GROUPS: &[Group] = &[
    Group {
        choices: &[
            "workload.file = 'a.csv'",
            "workload.file = 'b.csv'",
            "workload.tasks = 5; workload.work = { uniform = [50, 900] }",
            "workload.tasks = 7; workload.work = { exponential = 400 }",
            "workload.workflow = { fork-join.width = 3 }; workload.work = 300",
        ],
        siblings: &[
            ("workload.time_unit = 'min'", &[".file"]),
            ("workload.limit = 3", &[".file"]),
            ("workload.size = 4000", &["workload"]),
            ("workload.output_size = 900", &[".file", ".tasks"]),
            ("workload.arrivals = { poisson = 200 }", &[".tasks", ".workflow"]),
            ("workload.repeat = 2", &[".workflow"]),
            ("workload.estimate_error = 0.5", &["workload"]),
            ("workload.deadline = 700", &["workload"]),
        ],
    },
    Group {
        choices: &[
            "trace.file = 't.csv'",
            "trace.file = 'u.csv'",
            "trace.model = 'renewal'; trace.machines = 4; trace.up = { exponential = 3e4 }; trace.down = 2e3",
            "trace.model = 'planetlab'; trace.machines = 5",
        ],
        siblings: &[
            ("trace.time_unit = 'min'", &[".file"]),
            ("trace.from = 500", &[".file"]),
            ("trace.sample = 3", &["trace"]),
            ("trace.start = 900", &["trace"]),
        ],
    },
    Group {
        choices: &[
            "machines.speed = 2",
            "machines.speed = { uniform = [1, 3] }",
            "machines.heterogeneity = 3",
            "machines.speeds_from = 'm.csv'",
        ],
        siblings: &[("machines.cores = 2", &["machines"]), ("machines.decimal = '.'", &["_from"])],
    },
    Group {
        choices: &[
            "machines.capacity = 'none'",
            "machines.capacity.model = 'owner'",
            "machines.capacity.file = 'load.csv'; machines.capacity.draw = true",
        ],
        siblings: &[("machines.capacity.repeat = 900", &[".file"])],
    },
    Group {
        choices: &[
            "network = 'none'",
            "network.model = 'delay'; network.bandwidth = 40",
            "network.model = 'shared'; network.server_up = 60",
            "network.model = 'shared'; network.server_up = 900",
        ],
        siblings: &[
            ("network.machine_down = { uniform = [10, 90] }", &["shared"]),
            ("network.cache = 9000", &["shared"]),
        ],
    },
    Group {
        choices: &[
            "recovery.on_failure = 'restart'",
            "recovery.on_failure = 'suspend'",
            "recovery.on_failure = 'abandon'",
        ],
        siblings: &[
            ("recovery.max_attempts = 2", &["restart"]),
            ("recovery.checkpoint = { every = 200, cost = 9, restore = 5 }", &["recovery"]),
            ("recovery.copies = { when = 'timeout', after = 300 }", &["recovery"]),
        ],
    },
];

/// Keys to sweep, each with its values. A matrix cannot take the first.
const SWEEPS: &[(&str, [&str; 2])] = &[
    ("trace.sample", ["2", "3"]),
    ("experiment.seed", ["3", "4"]),
    ("experiment.replications", ["1", "2"]),
    ("machines.order", ["'file'", "'random'"]),
    ("machines.sites", ["1", "2"]),
    ("prediction.history", ["'2h'", "'5h'"]),
];

const MATRICES: Group = Group {
    choices: &["workload.etc = 'x.csv'", "workload.etc = 'y.csv'"],
    siblings: &[("workload.time_unit = 'min'", &["etc"]), ("workload.size = 4000", &["etc"])],
};

fn lab() -> Lab {
    let lab = Lab::in_memory();
    let trace = |period: usize| -> String {
        let rows = (0..4).flat_map(|machine| (0..12).map(move |turn| (machine, turn)));
        let row = |(machine, turn): (usize, usize)| {
            let start = turn * period + machine * 70;
            format!("m{machine},{start},{}\n", start + period - 150)
        };
        format!("machine,start,end\n{}", String::from_iter(rows.map(row)))
    };
    lab.write("t.csv", trace(1000)).write("u.csv", trace(1700));
    lab.write("a.csv", "arrival,work\n0,9\n0,14\n2,7\n3,12");
    lab.write("b.csv", "arrival,work\n0,11\n1,5\n1,13\n4,6\n4,3");
    lab.write("x.csv", "task,p,q,r\ns,4,9,7\nt,8,2,5");
    lab.write("y.csv", "task,p,q,r\ns,6,3,9\nt,1,8,4");
    lab.write("m.csv", "machine,speed\np,1\nq,2.5");
    lab.write("load.csv", "machine,time,share\nk,0,0.5\nk,300,1\nl,100,0.25\nl,800,0.75");
    lab
}

/// The keys that are not in any group. Only a generated workload has other draws to train on.
fn common_keys(rng: &mut Pcg64Mcg, is_generated: bool) -> Vec<&'static str> {
    let predictors = ["prediction.predictors = ['none']", "prediction.predictors = ['uptime']"];
    let mut keys = vec![
        "experiment.replications = 2",
        "prediction.history = '3h'",
        "selector.candidates = ['min-min', 'olb']",
        predictors.choose(rng).unwrap(),
    ];
    if rng.random_bool(0.4) {
        keys.push("scheduler.policies = ['nnge']; selector.cases = 3");
        keys.push(if is_generated {
            "selector.learn_from = 'outcomes'; selector.train_on = 'workload'; selector.futures = 1"
        } else {
            "selector.learn_from = 'rehearsals'; selector.train_on = 'variety'"
        });
    } else {
        keys.push("scheduler.policies = ['xsufferage', 'best-selection']");
    }
    keys
}

/// A random scenario, the keys of a random case of it, and that case as a scenario of its own.
fn draw(rng: &mut Pcg64Mcg) -> [Vec<&'static str>; 3] {
    let mut groups = Vec::from_iter(GROUPS);
    let (mut base, mut case) = (Vec::new(), Vec::new());
    if rng.random_bool(0.2) {
        groups.splice(..3, [&MATRICES]);
        base.push("trace.model = 'planetlab'; trace.machines = 3");
    }
    let mut alone = base.clone();
    for group in groups {
        let first = *group.choices.choose(rng).unwrap();
        let is_changed = rng.random_bool(0.5);
        let second = if is_changed { *group.choices.choose(rng).unwrap() } else { first };
        base.push(first);
        case.extend(is_changed.then_some(second));
        alone.push(second);
        for &(sibling, words) in group.siblings {
            let fits = |choice: &str| words.iter().any(|word| choice.contains(word));
            if fits(first) && rng.random_bool(0.5) {
                base.push(sibling);
                alone.extend(fits(second).then_some(sibling));
            }
        }
    }
    let is_read =
        |keys: &[&str]| keys.iter().any(|key| key.starts_with("workload") && key.contains(".csv"));
    let common = common_keys(rng, !is_read(&base) && !is_read(&case));
    base.extend(&common);
    alone.extend(&common);
    [base, case, alone]
}

fn text(keys: &[&str]) -> String {
    keys.join("\n").replace("; ", "\n") + "\n"
}

fn runs(lab: &Lab, folder: &str, source: Source) -> Vec<Row> {
    let scenario = source.relative_to(lab.path("")).load(&Catalog::new());
    let experiment = scenario.and_then(Experiment::new).unwrap_or_else(|error| panic!("{error}"));
    experiment.figures(false).run(lab.path(folder)).unwrap();
    lab.rows(&format!("{folder}/runs.csv"))
}

/// Without the columns that name a run's point.
fn unnamed(runs: impl IntoIterator<Item = Row>) -> Vec<Row> {
    let mut runs = Vec::from_iter(runs);
    for run in &mut runs {
        run.retain(|column, _| {
            !["run", "case"].contains(&column.as_str()) && !column.contains('.')
        });
    }
    runs
}

#[test]
fn a_point_gives_what_it_gives_alone() {
    let seeds = std::env::var("IDLEGRID_SEEDS").map_or(16, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (lab, rng) = (lab(), &mut stream(seed));
        let [base, case, mut alone] = draw(rng);
        let has_matrix = text(&base).contains("workload.etc");
        let (key, values) = *SWEEPS[usize::from(has_matrix)..].choose(rng).unwrap();
        let whole = format!(
            "{}sweep.'{key}' = [{}]\n[[case]]\nname = 'first'\n[[case]]\nname = 'second'\n{}",
            text(&base),
            values.join(", "),
            text(&case)
        );
        let swept = format!("{key} = {}", values[1]);
        alone.retain(|line| !line.starts_with(key));
        alone.push(&swept);
        let expected = unnamed(runs(&lab, "alone", Source::text(&text(&alone))));

        // The last point comes after all others, and so could take something of theirs.
        let is_last =
            |run: &Row| run["case"] == "second" && run[key] == values[1].trim_matches('\'');
        let together = runs(&lab, "together", Source::text(&whole));
        assert_eq!(unnamed(together.into_iter().filter(is_last)), expected, "{whole}");

        let mut source = Source::text(&text(&base));
        for assignment in text(&case).lines().filter(|line| !line.is_empty()).chain([&*swept]) {
            source = source.set(assignment);
        }
        assert_eq!(unnamed(runs(&lab, "set", source)), expected, "--set in\n{whole}");
    }
}
