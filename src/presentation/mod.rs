//! Tables, figures and reports, made from stored results alone.

pub(crate) mod chart;
pub(crate) mod figure;
pub(crate) mod gallery;
pub(crate) mod pages;
pub(crate) mod report;
pub(crate) mod study_pages;
