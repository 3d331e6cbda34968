//! `work-queue` against other programs for the same model. Some are kept in `peers` beside the real data.

use std::process::Command;

use rand::RngExt;

use crate::support::{Lab, Reply, data, number, project};
use crate::worlds::{one_of, stream};

fn reported(reply: &Reply, name: &str) -> f64 {
    reply
        .out
        .split_whitespace()
        .find_map(|word| word.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
        .unwrap()
}

#[test]
#[ignore = "needs IDLEGRID_DATA, Python, g++ and SimGrid"]
fn the_work_queue_agrees_with_simgrid_and_a_bare_program() {
    let lab = Lab::new();
    let call = |program: &str, source: &str, arguments: &str| {
        Reply::of(
            Command::new(program)
                .arg(data(source))
                .args(arguments.split(' '))
                .current_dir(lab.path("")),
        )
        .ok()
    };
    call("rustc", "../peers/floor.rs", "--edition 2021 -O -o floor");
    call("g++", "../peers/simgrid_work_queue.cpp", "-O1 -std=c++17 -o simgrid -lsimgrid");
    for (seed, machines, tasks, hours) in
        [(1, 5, 60, 300), (2, 30, 400, 1), (3, 321, 10_000, 672), (4, 60, 3000, 100)]
    {
        call(
            "python3",
            "../peers/make_case.py",
            &format!(
                ". --seed {seed} --machines {machines} --tasks {tasks} --arrival-hours {hours}"
            ),
        );
        let run = lab.run("trace.file = 'availability.csv'\nmachines.file = 'machines.csv'\nworkload.file = 'tasks.csv'\nscheduler.policies = ['work-queue']").remove(0);
        for peer in ["floor", "simgrid"] {
            let reply = Reply::of(Command::new(lab.path(peer)).arg(lab.path("")).arg("sleep")).ok();
            assert_eq!(
                reported(&reply, "failures"),
                number(&run, "failures"),
                "{peer}, seed {seed}"
            );
            // They count from time 0, and do not round run times to the microsecond.
            assert!(
                (reported(&reply, "makespan") - number(&run, "end_s")).abs() < 1e-4,
                "{peer}, seed {seed}"
            );
        }
    }
}

#[test]
#[ignore = "needs g++ and SimGrid"]
fn varying_speeds_and_cores_agree_with_simgrid() {
    let lab = Lab::new();
    let source = project("tests/tools/simgrid_speeds.cpp");
    lab.shell(&format!("g++ -O1 -std=c++17 '{}' -o simgrid -lsimgrid", source.display())).ok();
    for seed in 0..20 {
        let (rng, mut hosts) = (&mut stream(seed), String::new());
        for host in 0..rng.random_range(1..6) {
            let (mut time, mut profile) = (0.0, String::new());
            for _ in 0..rng.random_range(1..9) {
                time += rng.random_range(0.5..40.0);
                // SimGrid 3.32 cannot pause a task: at share 0 it aborts, or goes on at the last speed.
                let share = rng.random_range(0.05..1.0);
                profile += &format!("{time:.3} {share:.3}\n");
            }
            profile += one_of(rng, &["", "LOOPAFTER 7\n", "PERIODICITY 333\n"]);
            lab.write(&format!("{host}.profile"), profile);
            hosts += &format!(
                "<host id='h{host}' speed='{}Mf' core='{}' speed_file='{host}.profile'/>",
                rng.random_range(500..3000),
                rng.random_range(1..4)
            );
        }
        lab.write("p.xml", format!(
            "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n<platform version='4.1'><zone id='z' routing='Full'>{hosts}</zone></platform>"
        ));
        let works: Vec<u32> = (0..40).map(|task| 100 * rng.random_range(10..900) + task).collect();
        lab.write(
            "t.csv",
            "arrival,work\n".to_owned()
                + &String::from_iter(works.iter().map(|work| format!("0,{work}e-3\n"))),
        );
        let run = lab.run("machines = { file = 'p.xml', cores = 'file', capacity = 'p.xml' }\nworkload.file = 't.csv'\nscheduler.policies = ['work-queue']").remove(0);
        let schedule = lab.schedule(&run);
        let flops = String::from_iter(works.iter().map(|work| format!(" {work}e6")));
        let theirs = lab
            .shell(&format!(
                "./simgrid p.xml{flops} --cfg=surf/precision:1e-12 --cfg=maxmin/precision:1e-12"
            ))
            .ok()
            .out;
        assert_eq!(theirs.lines().count(), works.len());
        for (task, end) in theirs.lines().filter_map(|line| line.split_once(' ')) {
            let ours = number(schedule.iter().find(|row| row["task"] == task).unwrap(), "end_s");
            // Each of up to 40 ends is rounded to the microsecond, and a fall to a twentieth of the speed stretches that.
            assert!(
                (ours - end.parse::<f64>().unwrap()).abs() < 1e-3,
                "seed {seed}, task {task}: {ours} against {end}"
            );
        }
    }
}
