//! Tasks as `task,arrival,work`, with an optional `size` in bytes.

use super::{Task, Workload};
use crate::error::{Result, quoted};
use crate::input::{Column, Lines, NameIndex, Table};
use crate::limits;

pub(super) fn read(lines: Lines) -> Result<Workload> {
    let columns = [
        Column::required(&["task"]),
        Column::required(&["arrival", "arrival_s"]),
        Column::required(&["work", "work_s"]),
        Column::optional(&["size", "size_bytes", "bytes"]),
    ];
    let mut table = Table::open(lines, &columns)?;
    let has_sizes = table.has(3);
    let (mut names, mut workload) = (NameIndex::default(), Workload::default());
    while let Some(row) = table.next()? {
        row.line.within_limit(names.len(), limits::TASKS, "tasks")?;
        if !names.insert(row.text(0)?).1 {
            return Err(row.line.error(format!("task {} is listed twice", quoted(row.field(0)))));
        }
        workload.tasks.push(Task { arrival: row.seconds(1)?, work: row.seconds(2)? });
        if has_sizes {
            match row.number(3)? as f32 {
                bytes if bytes >= 0.0 && bytes.is_finite() => workload.bytes.push(bytes),
                _ => return Err(row.fault(3, "is not a number of bytes")),
            }
        }
    }
    if workload.tasks.is_empty() {
        return Err(table.no_rows());
    }
    Ok(Workload { names: names.into_names(), ..workload })
}
