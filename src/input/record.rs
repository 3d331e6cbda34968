//! Splits a line into fields.

use std::ops::Range;

/// A space stands for any run of white space.
pub(super) const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

/// The fields of one row.
#[derive(Default)]
pub(super) struct Record {
    text: String,
    fields: Vec<Range<usize>>,
}

impl Record {
    pub(super) fn of(line: &str, delimiter: u8) -> Self {
        let mut record = Self::default();
        record.split(line, delimiter);
        record
    }

    pub(super) fn get(&self, position: usize) -> &str {
        self.fields.get(position).map_or("", |field| &self.text[field.clone()])
    }

    pub(super) fn len(&self) -> usize {
        self.fields.len()
    }

    /// The number of fields up to the last that holds anything.
    pub(super) fn filled(&self) -> usize {
        self.fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn texts(&self) -> Vec<String> {
        self.iter().map(str::to_owned).collect()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.fields.len()).map(|position| self.get(position))
    }

    /// Returns false if the line ends inside quotes. Unlike the `csv` crate, this allows padding around them.
    pub(super) fn split(&mut self, line: &str, delimiter: u8) -> bool {
        self.text.clear();
        self.fields.clear();
        if delimiter != b' ' && self.split_bare(line, delimiter) {
            return true;
        }

        let ends_field = |byte: u8| byte == delimiter || (delimiter == b' ' && byte == b'\t');
        let is_padding = |c: char| c.is_whitespace() && (delimiter != b'\t' || c != '\t');
        let mut rest = line;
        loop {
            let start = self.text.len();
            rest = rest.trim_start_matches(is_padding);
            if let Some(inside) = rest.strip_prefix('"') {
                let Some(after) = self.unquote(inside) else { return false };
                rest = after;
            }
            let end = rest.bytes().position(ends_field);
            self.text.push_str(&rest[..end.unwrap_or(rest.len())]);
            let field = &self.text[start..];
            let end_of_text = start + field.trim_end().len();
            self.fields.push(end_of_text - field.trim().len()..end_of_text);
            match end {
                Some(end) => rest = &rest[end + 1..],
                None => return true,
            }
        }
    }

    /// Splits the usual line, which has no quotes or padding, in one pass.
    fn split_bare(&mut self, line: &str, delimiter: u8) -> bool {
        let mut start = 0;
        for (at, byte) in line.bytes().enumerate() {
            if byte == delimiter {
                self.fields.push(start..at);
                start = at + 1;
            } else if !(b'#'..=b'~').contains(&byte) {
                self.fields.clear();
                return false;
            }
        }
        self.fields.push(start..line.len());
        self.text.push_str(line);
        true
    }

    /// Copies up to the closing quote, and returns what follows it.
    fn unquote<'a>(&mut self, mut inside: &'a str) -> Option<&'a str> {
        loop {
            let (text, after) = inside.split_once('"')?;
            self.text.push_str(text);
            let Some(more) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            inside = more;
        }
    }
}
