//! Tests that use idlegrid as its users do: one binary, with a file for each behaviour.
//!
//! Ignored tests need more than a Rust toolchain. `docs/development.md` says what, and `.ci/run` runs them.

mod bad_input;
mod by_hand;
mod checker;
mod generated;
mod literal;
mod peers;
mod properties;
mod real_data;
mod support;
mod worlds;
