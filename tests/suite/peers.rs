//! `work-queue` against other programs for the same model, kept in `peers` beside the real data.

use std::process::Command;

use crate::support::{Lab, Reply, data, number};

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
