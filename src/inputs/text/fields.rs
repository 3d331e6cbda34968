//! Splits a line into fields.

use std::ops::Range;

/// A space stands for any run of white space.
pub(super) const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

const TOP_BITS: u64 = each(0x80);

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The top bit of each byte of `word` that is at least `least`, which must be ASCII.
fn at_least(word: u64, least: u8) -> u64 {
    (((word | TOP_BITS) - each(least)) | word) & TOP_BITS
}

/// How a line is taken apart.
#[derive(Clone, PartialEq)]
pub(crate) enum Splitting {
    /// At a delimiter, unless that stands in quotes.
    Quoted(u8),
    /// At every delimiter. A quote is a character like any other.
    Bare(u8),
    /// Each field begins at this many bytes into the line.
    Fixed(Vec<usize>),
}

/// The fields of one row.
#[derive(Default)]
pub(super) struct Fields {
    text: String,
    fields: Vec<Range<usize>>,
}

impl Fields {
    pub(super) fn of(line: &str, delimiter: u8) -> Self {
        Self::by(line, &Splitting::Quoted(delimiter))
    }

    pub(super) fn by(line: &str, splitting: &Splitting) -> Self {
        let mut record = Self::default();
        record.take(line, splitting);
        record
    }

    #[inline]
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

    /// Returns false if the line ends inside quotes.
    #[inline]
    pub(super) fn take(&mut self, line: &str, splitting: &Splitting) -> bool {
        match splitting {
            Splitting::Quoted(delimiter) => return self.split(line, *delimiter),
            Splitting::Bare(delimiter) => self.set(line.split(char::from(*delimiter))),
            Splitting::Fixed(starts) => {
                // A row is as long as the ruler in bytes, or in characters once it has been re-encoded.
                let offsets: Vec<usize> = line.char_indices().map(|(offset, _)| offset).collect();
                let is_between_fields =
                    |&start: &usize| line.as_bytes().get(start - 1) == Some(&b' ');
                let counts_bytes = starts
                    .iter()
                    .filter(|&&start| start > 0 && start < line.len())
                    .all(is_between_fields);
                let offset = |start: &usize| match counts_bytes {
                    true => Some(*start).filter(|&start| start < line.len()),
                    false => offsets.get(*start).copied(),
                };
                let edges: Vec<usize> =
                    starts.iter().map_while(offset).chain([line.len()]).collect();
                self.set(edges.windows(2).map(|edge| &line[edge[0]..edge[1]]))
            }
        }
        true
    }

    fn set<'a>(&mut self, fields: impl Iterator<Item = &'a str>) {
        self.text.clear();
        self.fields.clear();
        for field in fields.map(str::trim) {
            self.fields.push(self.text.len()..self.text.len() + field.len());
            self.text.push_str(field);
        }
    }

    /// Unlike the `csv` crate, this allows padding around quotes.
    fn split(&mut self, line: &str, delimiter: u8) -> bool {
        self.text.clear();
        self.fields.clear();
        delimiter != b' ' && self.split_bare(line, delimiter) || self.split_any(line, delimiter)
    }

    #[inline(never)]
    fn split_any(&mut self, line: &str, delimiter: u8) -> bool {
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

    /// Splits the usual line, which has no quotes or padding, eight bytes at a time.
    #[inline]
    fn split_bare(&mut self, line: &str, delimiter: u8) -> bool {
        let (whole, rest) = line.as_bytes().as_chunks();
        let last = rest.iter().rfold(each(b'0'), |word, &byte| word << 8 | u64::from(byte));
        let words = whole.iter().copied().map(u64::from_le_bytes).chain([last]);
        let mut start = 0;
        for (number, word) in words.enumerate() {
            let mut delimiters = !at_least(word ^ each(delimiter), 1) & TOP_BITS;
            if (at_least(word, b'#') & !at_least(word, b'~' + 1)) | delimiters != TOP_BITS {
                self.fields.clear();
                return false;
            }
            while delimiters != 0 {
                let at = 8 * number + delimiters.trailing_zeros() as usize / 8;
                self.fields.push(start..at);
                (start, delimiters) = (at + 1, delimiters & (delimiters - 1));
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

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::rng::Seed;

    #[test]
    fn the_shortcut_splits_as_the_long_way_does() {
        let stream = &mut Seed::new(1).stream();
        let letters: Vec<char> =
            "0123456789.-+#~a{}:<,,,;;||\t \"!\u{7f}\u{a0}¬é".chars().collect();
        for _ in 0..20_000 {
            let kinds = stream.random_range(20..=letters.len());
            let line: String = (0..stream.random_range(0..30))
                .map(|_| letters[stream.random_range(0..kinds)])
                .collect();
            for delimiter in DELIMITERS {
                let (mut short, mut long) = (Fields::default(), Fields::default());
                assert_eq!(short.split(&line, delimiter), long.split_any(&line, delimiter));
                assert_eq!(short.texts(), long.texts(), "{line:?}");
            }
        }
    }
}
