//! Tables, made from stored results alone.

mod content;
mod findings;
mod html;
mod markup;
mod prediction;
mod rules;
mod runs;
mod scale;
mod selection;
mod summary;
mod table;

pub(crate) use content::content_facts;
pub(crate) use findings::{findings, prediction_findings, selection_findings};
pub(crate) use html::Report;
pub(crate) use markup::write_table;
pub(crate) use prediction::{prediction_tables, write_prediction};
pub(crate) use rules::rules;
pub(crate) use runs::run_tables;
pub(crate) use scale::Scale;
pub(crate) use selection::{selection_tables, write_selection};
pub(crate) use summary::{estimate_columns, estimate_fields, write_comparisons, write_summary};
pub(crate) use table::Table;
