//! Tables, made from stored results alone.

mod summary;
mod table;

pub(crate) use summary::{Scale, overview, write_summary};
