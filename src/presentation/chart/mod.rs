//! Charts for print. They know nothing of scheduling. All lengths are in points.

mod area;
mod axis;
mod canvas;
mod export;
mod font;
mod heat;
mod lanes;
mod layers;
mod legend;
mod lines;
mod look;
mod overlap;
mod page;
mod panels;
mod ranking;
mod row_panels;
mod rows;
mod text;

pub(crate) use axis::AxisSpec;
pub(crate) use export::Picture;
pub(crate) use font::Font;
pub(crate) use heat::Heat;
pub(crate) use lanes::{Block, Lanes};
pub(crate) use layers::Layers;
pub(crate) use legend::{Key, Place, Swatch};
pub(crate) use lines::{Curve, Joint, Lines, Spot};
pub(crate) use look::{Colour, Look, Pattern};
pub(crate) use page::Page;
pub(crate) use panels::{LinePanel, LinePanels};
pub(crate) use ranking::Ranking;
pub(crate) use row_panels::RowPanels;
pub(crate) use rows::{Mark, Row, RowItem, Rows};
pub(crate) use text::Lettering;
