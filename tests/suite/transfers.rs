//! Runs under shared links: cases worked out by hand, and a literal fluid model.

use std::collections::VecDeque;

use rand::RngExt;

use crate::sharing::fair_rates;
use crate::support::{Lab, Row, number, pick};
use crate::worlds::{World, stream};

const ACCOUNTS: &str = "failures transfer_time_s overhead_time_s lost_time_s cancelled_time_s lost_work_s bytes_down bytes_up bytes_wasted";

/// Tasks as `task,arrival,work,size,output_size` and up intervals as `machine,start,end`, between spaces.
/// The server sends and receives 10 bytes a second, and the policy is the work queue unless `more` names one.
fn run(tasks: &str, up: &str, more: &str) -> (Vec<String>, Row) {
    let (lab, table) =
        (Lab::new(), |header: &str, rows: &str| format!("{header} {rows}").replace(' ', "\n"));
    lab.write("t.csv", table("task,arrival,work,size,output_size", tasks))
        .write("up.csv", table("machine,start,end", up));
    let policy = if more.contains("policies") { "" } else { "scheduler.policies = ['work-queue']" };
    let run = lab.run(&format!("workload.file = 't.csv'\ntrace = {{ file = 'up.csv', start = 0 }}\nnetwork.model = 'shared'\nnetwork.server_up = 10\nnetwork.server_down = 10\n{policy}\n{more}")).remove(0);
    (lab.attempts(&run), run)
}

#[test]
fn flows_share_the_servers_link_in_each_direction() {
    // Both get 5 a second until the first has its 20 at 4 s; the second then has 40 to go, until 8 s.
    let (attempts, run) = run("x,0,1,20,30 y,0,1,60,10", "a,0,99 b,0,99", "");
    assert_eq!(attempts, ["x a 0-8 completed", "y b 0-10 completed"]);
    assert_eq!(pick(&run, ACCOUNTS), "0 16 16 0 0 0 80 40 0");
    assert_eq!(pick(&run, "busy_time_s useful_time_s lower_bound_s"), "18 2 8");
}

#[test]
fn an_outage_in_any_phase_fails_the_attempt() {
    // It downloads until 4 s, computes until 9 s, and uploads until 12 s.
    for (down, accounts) in
        [(3, "1 7 7 3 0 0 70 30 30"), (6, "1 7 7 6 0 2 80 30 40"), (11, "1 7 7 11 0 5 80 50 60")]
    {
        let (attempts, run) = run("x,0,5,40,30", &format!("a,0,{down} a,20,99"), "");
        assert_eq!(attempts, [format!("x a 0-{down} failed"), "x a 20-32 completed".to_owned()]);
        assert_eq!(pick(&run, ACCOUNTS), accounts);
    }
}

#[test]
fn a_suspended_flow_frees_the_link_and_goes_on_where_it_was() {
    // At 2 s each has 10 bytes. The second has its last at 5 s, and the first needs 3 s more from 20 s on.
    let (attempts, run) =
        run("x,0,1,40,0 y,0,1,40,0", "a,0,2 a,20,99 b,0,99", "recovery.on_failure = 'suspend'");
    assert_eq!(attempts, ["x a 0-2 suspended", "y b 0-6 completed", "x a 20-24 completed"]);
    assert_eq!(pick(&run, ACCOUNTS), "1 10 10 0 0 0 80 0 0");
}

#[test]
fn a_download_is_cancelled_when_another_copy_wins() {
    // The first attempt has its data at 4 s, and ends at 9 s. The copy has downloaded since 7 s.
    let (attempts, run) = run("x,0,5,40,0", "a,0,99 b,7,99", "scheduler.policies = ['wqr']");
    assert_eq!(attempts, ["x a 0-9 completed", "x b 7-9 cancelled"]);
    assert_eq!(pick(&run, ACCOUNTS), "0 4 4 0 2 0 60 0 20");
}

#[test]
fn a_checkpoint_counts_once_it_has_arrived_and_comes_back_with_the_inputs() {
    // It downloads until 1 s and computes until 5 s. Its first checkpoint travels until 7 s, and its second from 11 s.
    let checkpoints = "recovery.checkpoint = { every = 4, cost = 0, size = 20 }";
    for (down, second) in [(6, "x a 20-35 completed"), (12, "x a 20-31 completed")] {
        assert_eq!(run("x,0,10,10,0", &format!("a,0,{down} a,20,99"), checkpoints).0[1], second);
    }
    // No checkpoint follows the last stretch, so an outage during the upload costs that.
    let (attempts, run) =
        run("x,0,8,0,50", "a,0,10 a,20,99", "recovery.checkpoint = { every = 4, cost = 0 }");
    assert_eq!((&attempts[1][..], &run["lost_work_s"][..]), ("x a 20-29 completed", "4"));
}

#[test]
fn a_cache_outlasts_an_outage() {
    let (attempts, run) = run("x,0,5,40,0", "a,0,6 a,20,99", "network.cache = 40");
    assert_eq!(
        (&attempts[1][..], pick(&run, "bytes_down cache_share")),
        ("x a 20-25 completed", "40 0.500000".to_owned())
    );
}

/// Tasks of 1 s, which read the files that are named by letters. Each has 10 bytes.
fn reading(files: &[&str]) -> Lab {
    let uses = |files: &str| {
        String::from_iter(
            files.chars().map(|file| format!("<uses file='{file}' link='input' size='10'/>")),
        )
    };
    let jobs = files
        .iter()
        .enumerate()
        .map(|(job, files)| format!("<job id='{job}' runtime='1'>{}</job>", uses(files)));
    let lab = Lab::new();
    lab.write("w.dax", format!("<adag>{}</adag>", String::from_iter(jobs)));
    lab
}

#[test]
fn a_file_is_cached_dropped_as_the_least_recently_used_and_fetched_again() {
    let lab = reading(&["a", "b", "a", "c", "a", "b"]);
    let run = lab.run("workload.workflow = 'w.dax'\nmachines.count = 1\nscheduler.policies = ['work-queue']\nnetwork = { model = 'shared', machine_down = 1, cache = 25 }").remove(0);
    let ends = Vec::from_iter(lab.schedule(&run).iter().map(|row| number(row, "end_s")));
    assert_eq!(ends, [11.0, 22.0, 23.0, 34.0, 35.0, 46.0]);
    assert_eq!(pick(&run, "bytes_down cache_share"), "40 0.333333");
}

#[test]
fn heuristics_send_a_task_to_its_data() {
    let lab = reading(&["a", "b", "b", "a"]);
    let policies = "scheduler.policies = ['work-queue', 'storage-affinity', 'mct', 'min-min', 'sufferage', 'xsufferage', 'heft']";
    let runs = lab.run(&format!("workload.workflow = 'w.dax'\nmachines.count = 2\n{policies}\nnetwork = {{ model = 'shared', machine_down = 1, cache = 10 }}"));
    assert_eq!(pick(&runs[0], "makespan_s bytes_down"), "22 40");
    runs[1..].iter().for_each(|run| {
        assert_eq!(pick(run, "makespan_s bytes_down"), "12 20", "{}", run["policy"])
    });
}

#[test]
fn a_machine_keeps_what_it_made_and_the_server_gets_it_all_the_same() {
    let lab = Lab::new();
    lab.write("w.dot", "digraph { node [size=\"1e9\"]; p -> c [size=50] }");
    let scenario = "workload.workflow = 'w.dot'\nscheduler.policies = ['heft']\nnetwork = { model = 'shared', machine_down = 5, machine_up = 10 }\nsweep.'network.cache' = [0, 50]";
    assert_eq!(
        Vec::from_iter(
            lab.run(scenario).iter().map(|run| pick(run, "makespan_s bytes_down bytes_up"))
        ),
        ["17 50 50", "7 0 50"]
    );
}

#[test]
fn xsufferage_looks_past_the_other_machines_of_a_site() {
    // Both tasks want a. The first suffers more from missing it, but the second from missing its site.
    let lab = Lab::new();
    lab.write("w.csv", "task,a,b,c\nx,10,14,15\ny,10,30,11\n");
    let runs = lab.run("workload.etc = 'w.csv'\nmachines.sites = 2\nscheduler.policies = ['sufferage', 'xsufferage']");
    assert_eq!(lab.attempts(&runs[0]), ["x a 0-10 completed", "y c 0-11 completed"]);
    assert_eq!(lab.attempts(&runs[1]), ["y a 0-10 completed", "x b 0-14 completed"]);
}

#[test]
fn bandwidths_come_from_the_machines_file_and_bad_ones_are_refused() {
    let (lab, scenario) = (
        Lab::new(),
        "machines.file = 'm.csv'\nworkload = { tasks = 1, work = 1, size = '2MB', output_size = 500 }\nscheduler.policies = ['mct']\nnetwork.model = 'shared'\n",
    );
    lab.write(
        "m.csv",
        "machine,speed,bandwidth_down,bandwidth_up\nslow,2,1kB/s,100\nfast,1,8Mbit/s,100\n",
    );
    assert_eq!(lab.attempts(&lab.run(scenario)[0]), ["0 fast 0-8 completed"]);
    for (key, cause) in [
        ("machine_down = 5", "gives these already"),
        ("server_up = 0", "above 0"),
        ("server_up = '1Gbyte'", "is no bandwidth"),
        ("cache = '3Gb'", "20GB"),
        ("bandwidth = 5", "this is for model"),
    ] {
        lab.try_run(&format!("{scenario}network.{key}")).fails(2, &["s.toml:5:", cause]);
    }
    for field in ["0", "3 furlongs"] {
        lab.write("m.csv", format!("machine,speed,bandwidth_down\na,1,5\nb,1,{field}\n"))
            .try_run(scenario)
            .fails(2, &["m.csv:3:"]);
    }
    lab.write("m.csv", "machine,speed,bandwidth_down (Mbit/s)\na,1,5\n")
        .try_run(scenario)
        .fails(2, &["m.csv:1:", "in each row"]);
}

#[test]
fn the_figures_show_the_phases_and_the_servers_load() {
    let lab = Lab::new();
    lab.write("s.toml", "workload = { tasks = 1, work = 5, size = 40, output_size = 5 }\nscheduler.policies = ['mct']\nnetwork = { model = 'shared', server_up = 10, machine_up = 5 }\nrecovery.checkpoint = { every = 5, cost = 1 }\nfigures.formats = ['svg']").call("run s.toml --out out").ok();
    lab.call("plot out").ok();
    let shown = |file, columns| Vec::from_iter(lab.rows(file).iter().map(|row| pick(row, columns)));
    assert_eq!(
        shown("out/figures/gantt.csv", "kind start_s end_s"),
        ["completed 0 10", "download 0 4", "upload 9 10"]
    );
    let mut loads = shown("out/figures/server.csv", "sent_bytes_per_s received_bytes_per_s");
    loads.dedup();
    assert_eq!(loads, ["10 0", "0 0", "0 5"]);
}

#[test]
fn a_selector_trains_with_transfers() {
    let lab = Lab::new();
    lab.write("s.toml", "network = { model = 'shared', server_up = '1Gbit/s', cache = '1TB' }\nselector = { cases = 10, classifiers = ['nnge'], candidates = ['max-min', 'storage-affinity'] }").call("select s.toml --out out --no-figures").ok();
    assert!(
        lab.rows("out/training.csv")
            .iter()
            .any(|row| number(row, "transfer_share") > 0.0 && number(row, "server_share") > 0.0)
    );
}

/// An attempt as the literal model has it: its task, its start, its phase from 0 to 2, and what is left of that.
type Stage = (usize, f64, usize, f64);

/// The work queue, with every rate worked out anew at every event. Returns each attempt's task, machine, start and end.
fn literal(
    world: &World,
    sizes: &[[f64; 2]],
    server: [f64; 2],
    links: &[Vec<f64>; 2],
    cache: f64,
) -> Vec<(usize, usize, f64, f64)> {
    let machines = world.speeds.len();
    let (mut stages, mut kept): (Vec<Option<Stage>>, Vec<Vec<usize>>) =
        (vec![None; machines], vec![Vec::new(); machines]);
    let (mut pending, mut attempts, mut now, mut arrived, mut done) =
        (VecDeque::new(), Vec::new(), 0.0_f64, 0, 0);
    let amount = |task: usize, machine: usize, phase: usize| {
        [sizes[task][0], world.run_time(task, machine) as f64 / 1e6, sizes[task][1]][phase]
    };
    // A task's input is the file 2 * task, and its output the next.
    let keep = |files: &mut Vec<usize>, file: usize| {
        let size = |file: &usize| sizes[file / 2][file % 2];
        files.retain(|&other| other != file);
        files.extend((size(&file) <= cache).then_some(file));
        while files.iter().map(size).sum::<f64>() > cache {
            files.remove(0);
        }
    };
    while done < world.tasks.len() && now < 3000.0 {
        let is_up = |machine| world.is_up(machine, (now * 1e6).floor() as i64);
        for machine in (0..machines).filter(|&machine| !is_up(machine)) {
            if let Some((task, start, ..)) = stages[machine].take() {
                attempts.push((task, machine, start, now));
                pending.push_back(task);
            }
        }
        while world.tasks.get(arrived).is_some_and(|task| task.0 as f64 <= now) {
            pending.push_back(arrived);
            arrived += 1;
        }
        for machine in (0..machines).filter(|&machine| is_up(machine)) {
            if stages[machine].is_none()
                && let Some(task) = pending.pop_front()
            {
                let left = if kept[machine].contains(&(2 * task)) { 0.0 } else { sizes[task][0] };
                stages[machine] = Some((task, now, 0, left));
            }
        }
        let mut rates = vec![1.0; machines];
        for way in 0..2 {
            let flows = Vec::from_iter(
                (0..machines).filter(|&own| stages[own].is_some_and(|stage| stage.2 == 2 * way)),
            );
            flows
                .iter()
                .zip(fair_rates(server[way], &links[way], &flows))
                .for_each(|(&own, rate)| rates[own] = rate);
        }
        let ends = Vec::from_iter(
            (0..machines)
                .map(|own| stages[own].map_or(f64::INFINITY, |stage| now + stage.3 / rates[own])),
        );
        let next = ends.iter().fold(now.floor() + 1.0, |next, &end| end.min(next));
        for machine in 0..machines {
            let Some((task, start, phase, left)) = stages[machine] else { continue };
            stages[machine] = match phase {
                _ if ends[machine] > next => {
                    Some((task, start, phase, left - rates[machine] * (next - now)))
                }
                2 => {
                    attempts.push((task, machine, start, next));
                    done += 1;
                    None
                }
                _ => Some((task, start, phase + 1, amount(task, machine, phase + 1))),
            };
            if ends[machine] <= next && phase != 1 {
                keep(&mut kept[machine], 2 * task + phase / 2);
            }
        }
        now = next;
    }
    attempts
}

#[test]
fn whole_runs_agree_with_a_literal_fluid_model_and_overload_no_link() {
    let (mut failures, mut hits) = (0.0, 0);
    for seed in 0..60 {
        let (lab, rng, world) =
            (Lab::in_memory(), &mut stream(!seed), World { at_end: "wrap", ..World::random(seed) });
        let mut draw = |low: f64, high: f64| rng.random_range(low..high).round();
        let sizes = Vec::from_iter(world.tasks.iter().map(|_| [draw(1e5, 9e6), draw(1e5, 3e6)]));
        let links = [(); 2].map(|()| Vec::from_iter(world.speeds.iter().map(|_| draw(3e5, 4e6))));
        let (server, cache) = ([draw(1e6, 9e6), draw(1e6, 9e6)], draw(0.0, 4e7));
        let scenario = world.write(&lab);
        let tasks = world.tasks.iter().zip(&sizes).enumerate().map(|(own, (task, size))| {
            format!("{own},{},{},{},{}\n", task.0, task.1, size[0], size[1])
        });
        let machines = world
            .speeds
            .iter()
            .enumerate()
            .map(|(own, speed)| format!("{own},{speed},{},{}\n", links[0][own], links[1][own]));
        lab.write(
            "tasks.csv",
            "task,arrival,work,size,output_size\n".to_owned() + &String::from_iter(tasks),
        );
        lab.write(
            "machines.csv",
            "machine,speed,bandwidth_down,bandwidth_up\n".to_owned() + &String::from_iter(machines),
        );
        let network = format!(
            "[network]\nmodel = 'shared'\nserver_up = {}\nserver_down = {}\ncache = {cache}",
            server[0], server[1]
        );
        let run = lab.run(&format!("{scenario}policies = ['work-queue']\n{network}")).remove(0);
        let (schedule, expected) =
            (lab.schedule(&run), literal(&world, &sizes, server, &links, cache));
        for (task, machine, start, end) in expected.into_iter().filter(|own| {
            own.3 < number(&run, "end_s") + 0.5
                && (own.3 < number(&run, "end_s") || run["status"] == "complete")
        }) {
            let is_it = |row: &&Row| {
                pick(row, "task machine") == format!("{task} {machine}")
                    && (number(row, "start_s") - start).abs() < 1e-3
            };
            let found = schedule
                .iter()
                .find(is_it)
                .unwrap_or_else(|| panic!("seed {seed}: no task {task} at {start}"));
            assert!(
                (number(found, "end_s") - end).abs() < 1e-3,
                "seed {seed}: task {task} should end at {end}"
            );
        }
        assert!(
            number(&run, "bytes_down") <= server[0] * number(&run, "end_s")
                && number(&run, "bytes_up") <= server[1] * number(&run, "end_s")
        );
        failures += number(&run, "failures");
        hits += usize::from(run["cache_share"] != "0.000000");
    }
    assert!(failures > 100.0 && hits > 10);
}

#[test]
fn columns_of_data_are_not_read_unless_links_are_shared() {
    let lab = Lab::new();
    lab.write("t.csv", "task,arrival,work,output_size\nx,0,6,large")
        .write("m.csv", "machine,speed,bandwidth_up\na,2,ADSL");
    let run =
        lab.run("workload.file = 't.csv'\nmachines.file = 'm.csv'\nscheduler.policies = ['mct']");
    assert_eq!(lab.attempts(&run[0]), ["x a 0-3 completed"]);
}

#[test]
fn an_upload_that_no_link_limits_comes_before_the_outage_of_its_instant() {
    let lab = Lab::new();
    lab.write("up.csv", "machine,start,end\na,0,100\na,1000,5000");
    let run = lab.run("trace = { file = 'up.csv', start = 0 }\nworkload = { tasks = 1, work = 100, output_size = 9 }\nnetwork.model = 'shared'\nscheduler.policies = ['mct']");
    assert_eq!(pick(&run[0], "makespan_s failures bytes_up"), "100 0 9");
}

#[test]
fn a_run_that_its_transfers_make_hopeless_says_why() {
    let lab = Lab::new();
    lab.write("up.csv", "machine,start,end\na,0,100\na,150,200");
    let common = "network = { model = 'shared', server_up = 1 }\nscheduler.policies = ['mct']";
    let wrapped = lab.run(&format!("trace = {{ file = 'up.csv', start = 0, at_end = 'wrap' }}\nworkload = {{ tasks = 1, work = 50, size = 101 }}\n{common}"));
    assert!(wrapped[0]["note"].contains("longer than every up interval"), "{wrapped:?}");
    let endless =
        Lab::new().run(&format!("workload = {{ tasks = 1, work = 1, size = 1e13 }}\n{common}"));
    assert_eq!(pick(&endless[0], "note lower_bound_s"), "the run reached the limit of 250 years ");
}
