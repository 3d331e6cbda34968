//! From a scenario to stored results.

pub(crate) mod columns;
pub(crate) mod jobs;
pub(crate) mod measure;
pub(crate) mod runs;
pub(crate) mod scenario;
pub(crate) mod selector_file;
pub(crate) mod studies;
pub(crate) mod workflows;
