//! Up intervals as `machine,start,end`.

use super::{Trace, TraceBuilder};
use crate::error::Result;
use crate::input::{Column, Lines, NameIndex, Table};

pub(super) fn read(lines: Lines) -> Result<Trace> {
    let columns = [
        Column::required(&["machine"]),
        Column::required(&["start", "start_s"]),
        Column::required(&["end", "end_s"]),
    ];
    let mut table = Table::open(lines, &columns)?;
    let (mut names, mut trace) = (NameIndex::default(), TraceBuilder::default());
    while let Some(row) = table.next()? {
        let (machine, _) = names.insert(row.text(0)?);
        trace.add(&row.line, machine, row.seconds(1)?, row.seconds(2)?)?;
    }
    if names.len() == 0 {
        return Err(table.no_rows());
    }
    Ok(trace.finish(names.into_names()))
}
