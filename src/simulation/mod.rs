//! The simulation and all that schedules in it. It knows no TOML, no file and no chart.

pub(crate) mod engine;
pub(crate) mod model;
pub(crate) mod plan;
pub(crate) mod policies;
pub(crate) mod search;
pub(crate) mod selection;
