//! A JSON array of records, or JSON Lines, as a table.
//!
//! Each key becomes a column, and a key of an inner record one such as `capacity.cpus`. The records are
//! written out as CSV, so that every reader of tables takes them as it does any other.

use std::path::Path;
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Lines, NameIndex};
use crate::base::error::{Error, Result};
use crate::base::limits;

const NO_TABLE: &str = "this JSON is no table; expected a list of records, as in [{...}, {...}], or \
                        one record on each line";

#[derive(Clone)]
pub(super) struct Records {
    /// A header, and then one line for each record.
    pub(super) table: Arc<[u8]>,
    /// Where in the file each record begins.
    lines: Arc<[u64]>,
}

pub(super) fn is_json(lines: &mut Lines) -> Result<bool> {
    let is_named = ["json", "jsonl", "ndjson"].contains(&lines.extension().as_str());
    let head = lines.head()?;
    let mut marks = head.iter().flat_map(|line| line.chars()).filter(|c| !c.is_whitespace());
    // A title above a table may begin with a bracket too.
    Ok(matches!(marks.next(), Some('{' | '['))
        && (is_named || matches!(marks.next(), Some('{' | '[' | '"'))))
}

impl Records {
    pub(super) fn read(path: &Path, text: &str) -> Result<Self> {
        let records = split(path, text)?;
        let (mut columns, mut rows) = (NameIndex::default(), Vec::new());
        let (mut lines, mut line, mut counted) = (Vec::new(), 1, 0);
        for record in records {
            let offset = record.as_ptr() as usize - text.as_ptr() as usize;
            line += text[counted..offset].matches('\n').count() as u64;
            counted = offset;
            let refused = |cause: &str| Error::at_line(path, line, cause);
            let keys: Map<String, Value> = serde_json::from_str(record).map_err(|cause| {
                refused(&if cause.is_data() { NO_TABLE.to_owned() } else { damaged(&cause) })
            })?;
            let mut row = Vec::new();
            flatten("", keys, &mut |key, field| row.push((columns.insert(key).0, field)));
            if columns.len() > limits::JSON_KEYS {
                return Err(refused(&format!(
                    "the records are over the limit of {} keys",
                    limits::JSON_KEYS
                )));
            }
            rows.push(row);
            lines.push(line);
        }
        if columns.len() == 0 {
            return Err(Error::in_file(path, "the JSON holds no record"));
        }
        if rows.len() * columns.len() > limits::WHOLE_FILE_BYTES {
            return Err(Error::in_file(
                path,
                format!(
                    "as a table, the records are over the limit of {} MiB",
                    limits::WHOLE_FILE_BYTES >> 20
                ),
            ));
        }
        let titles: Vec<String> = columns.into_names().iter().map(|key| cell(&key)).collect();
        let mut table = titles.join(",");
        for row in rows {
            let mut cells = vec![String::new(); titles.len()];
            row.into_iter().for_each(|(column, field)| cells[column] = cell(&field));
            table.extend(["\n", &cells.join(",")]);
        }
        Ok(Self { table: table.into_bytes().into(), lines: lines.into() })
    }

    /// The line of the file for one of the table. The header goes with the first record.
    pub(super) fn line_of(&self, number: u64) -> u64 {
        self.lines[(number.saturating_sub(2) as usize).min(self.lines.len() - 1)]
    }
}

fn damaged(cause: &serde_json::Error) -> String {
    format!("the JSON is damaged: {cause}")
}

/// The text of each record.
fn split<'a>(path: &Path, text: &'a str) -> Result<Vec<&'a str>> {
    let refused =
        |cause: serde_json::Error| Error::at_line(path, cause.line() as u64, damaged(&cause));
    let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let values: Vec<&RawValue> = values.collect::<Result<_, _>>().map_err(refused)?;
    let records = match values[..] {
        [list] if list.get().starts_with('[') => {
            serde_json::from_str(list.get()).map_err(refused)?
        }
        [lone] if !is_record(lone.get()) => return Err(Error::at_line(path, 1, NO_TABLE)),
        _ => values,
    };
    Ok(records.into_iter().map(RawValue::get).collect())
}

/// Whether a file's only object is one row, rather than a document that holds lists or tables.
fn is_record(object: &str) -> bool {
    let is_plain = |value: &&Value| !value.is_object() && !value.is_array();
    let lists_more = |value: &Value| value.get(0).is_some_and(|first| !is_plain(&first));
    serde_json::from_str::<Map<String, Value>>(object).is_ok_and(|keys| {
        keys.values().filter(is_plain).count() > 1 && !keys.values().any(lists_more)
    })
}

fn flatten(prefix: &str, keys: Map<String, Value>, take: &mut impl FnMut(&str, String)) {
    for (key, value) in keys {
        let key = format!("{prefix}{key}");
        match value {
            Value::Object(inner) => flatten(&format!("{key}."), inner, take),
            Value::Null => take(&key, String::new()),
            Value::String(text) => take(&key, text),
            other => take(&key, other.to_string()),
        }
    }
}

/// A field of CSV that stays on its line.
fn cell(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace(char::is_control, " "))
}
