//! From a scenario to stored results.

pub(crate) mod measure;
pub(crate) mod runs;
pub(crate) mod scenario;
pub(crate) mod studies;
