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

impl Trace {
    /// A machine that is never up gets an empty interval, so that it keeps its number.
    pub(crate) fn write_csv(&self, path: &std::path::Path) -> Result<()> {
        let rows = self.names.iter().enumerate().flat_map(|(machine, name)| {
            let intervals = self.intervals(machine).iter().map(|up| [up.start, up.end]);
            intervals
                .chain(self.intervals(machine).is_empty().then(Default::default))
                .map(move |[start, end]| [name.to_owned(), start.to_string(), end.to_string()])
        });
        crate::output::write_csv(path, ["machine", "start", "end"], rows)
    }
}
