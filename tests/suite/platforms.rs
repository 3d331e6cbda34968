//! SimGrid's platforms, as its versions 3.12 and 3.32 read them.

use crate::support::{Lab, Reply};

fn inspect(version: &str, inside: &str, profile: &str) -> Reply {
    let xml = format!("<platform version='{version}'>{inside}</platform>");
    Lab::new().write("p.txt", profile).write("more/q.txt", profile).inspect(
        "p.xml",
        &xml,
        &["trace.end=60"],
    )
}

#[test]
fn periodicity_is_a_pause_before_version_4_and_a_lap_from_then_on() {
    let host = "<host id='a' speed='1Gf' state_file='p.txt'/>";
    // Each lap is down from its 4th second to its 10th.
    for (version, periodicity, up) in
        [("3", 20, 48), ("3", 5, 36), ("3", 0, 54), ("4.1", 20, 42), ("4.1", 0, 24)]
    {
        inspect(version, host, &format!("PERIODICITY {periodicity}\n0 1\n4 0\n10 1"))
            .shows(&format!("trace.up_s={up}"), &[]);
    }
}

#[test]
fn simgrids_quirks_are_not_followed_but_told() {
    let hosts = "<host id='a' speed='1Gf'/><host id='b' speed='1Gf'/><trace_connect trace='t' element='a'/>";
    inspect("4.1", &format!("{hosts}<trace id='t' file='p.txt' periodicity='20'/>"), "4 0\n10 1")
        .shows("trace.up_s=102", &["though SimGrid ignores them: 1"]);
    inspect(
        "4.1",
        &format!("{hosts}<trace id='t' file='p.txt'/><trace_connect trace='t' element='b'/>"),
        "4 0\n10 1",
    )
    .shows("trace.up_s=108", &["only to the first: 1"]);
}

#[test]
fn speeds_and_paths_are_read_as_simgrid_reads_them() {
    let cases = [
        ("3", "<host id='a' power='4E9' availability='0.25'/>", "speed.max=1.0"),
        ("4.1", "<host id='a' speed='8Gf,3Gf' pstate='1.0'/>", "speed.max=3.0"),
        ("4.1", "<host id='a' speed='2zetaflops'/>", "speed.max=2000000000000.0"),
        (
            "4.1",
            "<config><prop id='path' value='more'/></config><host id='a' speed='1f' state_file='q.txt'/>",
            "trace.up_s=54",
        ),
    ];
    for (version, inside, fact) in cases {
        inspect(version, inside, "4 0\n10 1").shows(fact, &[]);
    }
    inspect("4.1", "<host id='a' speed='1f'/><cluster prefix='disk' radical='1-2' speed='0'/>", "")
        .shows("machines=1", &["hosts of speed 0 left out: 2"]);
}
