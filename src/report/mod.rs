//! Tables, made from stored results alone.

mod markup;
mod prediction;
mod selection;
mod summary;
mod table;

pub(crate) use markup::write_table;
pub(crate) use prediction::{prediction_tables, write_prediction};
pub(crate) use selection::{selection_tables, write_selection};
pub(crate) use summary::{Scale, estimate_fields, overview, write_summary};
