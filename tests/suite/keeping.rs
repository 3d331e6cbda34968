//! No command destroys a file that it did not write.

use crate::support::Lab;

const SMALL: &str = "trace = { model = 'microsoft', machines = 4, length = '3w' }
workload = { tasks = 5, work = '1h' }\nscheduler.policies = ['mct']\nfigures.formats = ['svg']
prediction = { predictors = ['uptime'], lookahead = 2 }";

/// Puts files of the user's own in the command's way, and looks for them in `aside` afterwards.
#[track_caller]
fn assert_kept(lab: &Lab, command: &str, folder: &str, files: &[&str], aside: &str) {
    for file in files {
        lab.write(&format!("{folder}/{file}"), "mine");
    }
    let aside = format!("{folder}/{aside}");
    assert!(lab.call(command).ok().err.contains(&aside), "{command}");
    for file in files {
        assert_eq!(lab.read(&format!("{aside}/{file}")), "mine");
        assert_ne!(std::fs::read(lab.path(&format!("{folder}/{file}"))).unwrap(), b"mine");
    }
    // Its own files it replaces.
    assert!(!lab.call(command).ok().err.contains("moved"), "{command}");
}

#[test]
fn files_in_the_way_of_results_are_moved_aside() {
    let lab = Lab::new();
    lab.write("s.toml", SMALL).write("out/notes.txt", "mine");
    let in_the_way = ["summary.csv", "report.html", "figures/makespan.svg"];
    assert_kept(&lab, "run s.toml --out out", "out", &in_the_way, "previous/1");
    assert_kept(
        &lab,
        "plot out --set figures.formats=['pdf']",
        "out",
        &["figures/makespan.pdf"],
        "previous/2",
    );
    assert_kept(
        &lab,
        "predict s.toml --out out --no-figures",
        "out",
        &["predict.json", "cost.csv"],
        "previous/3",
    );
    assert_eq!(lab.read("out/notes.txt"), "mine");
    assert_kept(&lab, "run s.toml --out other --no-figures", "other", &["runs.csv"], "previous/1");
}

#[test]
fn so_are_results_that_were_edited() {
    let (lab, run) = (Lab::new(), "run s.toml --out out --schedules");
    lab.write("s.toml", SMALL).call(run).ok();
    let schedule = "schedules/mct_uptime_0.csv";
    let true_schedule = lab.read(&format!("out/{schedule}"));
    assert_kept(&lab, run, "out", &["summary.csv", schedule], "previous/1");
    assert_eq!(lab.read(&format!("out/{schedule}")), true_schedule);
    assert_kept(&lab, "plot out", "out", &["tables/summary.tex"], "previous/2");
    // A figure that is no longer asked for is removed only if it is as it was written.
    lab.write("out/figures/makespan.svg", "mine").call("plot out --set figures.formats=[]").ok();
    assert_eq!(lab.read("out/previous/3/figures/makespan.svg"), "mine");
}

#[test]
fn so_are_those_in_the_way_of_single_files() {
    let lab = Lab::new();
    lab.run(SMALL);
    assert_kept(
        &lab,
        "generate planetlab --machines 2 --out a/t.avt",
        "a",
        &["t.avt"],
        "previous/1",
    );
    assert_kept(&lab, "replay out mct_uptime_0 --out a/s.csv", "a", &["s.csv"], "previous/2");
    assert_kept(&lab, "init a", "a", &["idlegrid.schema.json"], "previous/3");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a C compiler"]
fn results_are_written_where_the_file_system_has_no_locks() {
    let lab = Lab::new();
    lab.write("s.toml", SMALL);
    // ENOLCK, as NFS gives without its lock daemon; and the kernel's own ENOTSUPP, which can leak out.
    for code in [37, 524] {
        lab.write(
            "shim.c",
            format!(
                "#include <errno.h>\nint flock(int file, int how) {{ errno = {code}; return -1; }}"
            ),
        );
        lab.shell(&format!("cc -shared -fPIC shim.c -o shim.so; LD_PRELOAD=$PWD/shim.so idlegrid run s.toml --out {code}")).ok();
        assert_eq!(lab.rows(&format!("{code}/runs.csv")).len(), 1);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a C compiler"]
fn a_failure_to_sync_or_close_loses_nothing() {
    let lab = Lab::new();
    let shims = [
        "int fsync(int file) { errno = EDQUOT; return -1; }",
        "int close(int file) { int is_written = fcntl(file, F_GETFL) & O_ACCMODE; syscall(SYS_close, file); errno = EDQUOT; return is_written ? -1 : 0; }",
    ];
    for shim in shims {
        let includes = ["errno", "fcntl", "unistd", "sys/syscall"]
            .map(|name| format!("#include <{name}.h>\n"));
        lab.write("shim.c", includes.concat() + shim).write("t.avt", "mine");
        lab.shell("cc -shared -fPIC shim.c -o shim.so; LD_PRELOAD=$PWD/shim.so idlegrid generate planetlab --machines 2 --out t.avt")
            .fails(1, &["cannot write", "quota"]);
        assert_eq!(lab.read("t.avt"), "mine");
    }
}
