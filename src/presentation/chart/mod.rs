//! Charts for print. They know nothing of scheduling. All lengths are in points.

mod axis;
mod canvas;
mod export;
mod heat;
mod lanes;
mod lines;
mod look;
mod page;
mod rows;
mod text;

pub(crate) use axis::AxisSpec;
pub(crate) use export::Picture;
pub(crate) use heat::Heat;
pub(crate) use lanes::{Block, Lanes};
pub(crate) use lines::{Curve, Joint, Lines, Spot};
pub(crate) use look::{Colour, Look, Pattern};
pub(crate) use page::{Key, Page, Swatch};
pub(crate) use rows::{Mark, Row, RowItem, Rows};
