//! A dot for each label, with a dashed line at a reference value.

use super::Figure;
use crate::base::stats::Estimate;
use crate::presentation::chart::{AxisSpec, Look, Mark, Page, Row, RowItem, Rows};
use crate::presentation::report::estimate_fields;

pub(super) fn dots(
    name: &str,
    page: &Page,
    axis: AxisSpec,
    values: Vec<(String, Option<Estimate>)>,
    look: impl Fn(usize) -> Look,
    reference: Option<f64>,
) -> Figure {
    let mut data = vec![["name", "value", "value_low", "value_high"].map(str::to_owned).to_vec()];
    data.extend(values.iter().map(|(label, value)| {
        [label.clone()].into_iter().chain(estimate_fields(*value)).collect()
    }));
    let row = |(slot, (label, value)): (usize, (String, Option<_>))| Row {
        items: vec![RowItem {
            look: look(slot),
            mark: value.map_or(Mark::None, Mark::Dot),
            remark: String::new(),
        }],
        label,
    };
    let picture = Rows {
        axis,
        title: String::new(),
        reference,
        rows: values.into_iter().enumerate().map(row).collect(),
    }
    .draw(page);
    Figure { name: name.to_owned(), picture, data }
}
