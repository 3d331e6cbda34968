//! Feeds the parser that `IDLEGRID_PARSER` names. `tests/fuzz/run` builds and starts this.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("IDLEGRID_PARSER").unwrap());
static SCRATCH: LazyLock<PathBuf> = LazyLock::new(std::env::temp_dir);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = idlegrid::parse(&PARSER, input, &SCRATCH);
});
