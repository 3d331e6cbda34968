//! A file as lines of text, whatever its compression, encoding and line ends.

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::number::{self, DecimalMark};
use crate::error::{Error, Result, quoted};
use crate::limits;
use crate::units::Time;

/// How many lines are looked at to tell a format or find a header.
const HEAD_LINES: usize = 200;
const HEAD_BYTES: usize = 1 << 20;

pub(crate) struct Lines {
    path: PathBuf,
    reader: Box<dyn BufRead>,
    /// Lines read ahead by `head`.
    ahead: VecDeque<String>,
    text: String,
    number: u64,
    bytes_read: u64,
    blank_run: usize,
    after_carriage_return: bool,
}

/// One line, which knows where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(crate) text: &'a str,
    pub(crate) number: u64,
    pub(super) path: &'a Path,
}

impl Lines {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::in_file(path, "this is not a plain file"));
        }
        Self::of(path, File::open(path).map_err(|cause| Error::in_file(path, unreadable(&cause)))?)
    }

    /// `path` is what messages call the source.
    pub(crate) fn of(path: &Path, source: impl Read + 'static) -> Result<Self> {
        let reader = decoded(source).map_err(|cause| Error::in_file(path, unreadable(&cause)))?;
        Ok(Self {
            path: path.to_owned(),
            reader,
            ahead: VecDeque::new(),
            text: String::new(),
            number: 0,
            bytes_read: 0,
            blank_run: 0,
            after_carriage_return: false,
        })
    }

    /// The file's extension in lower case, not counting `.gz`.
    pub(crate) fn extension(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.trim_end_matches(".gz").rsplit_once('.').map_or("", |parts| parts.1).to_owned()
    }

    pub(crate) fn empty(&self) -> Error {
        Error::in_file(
            &self.path,
            if self.ahead.len() < HEAD_LINES {
                "the file is empty".to_owned()
            } else {
                format!("the first {HEAD_LINES} lines are blank")
            },
        )
    }

    /// The words of the first line that is neither blank nor a comment.
    pub(crate) fn first_words(&mut self, comments: &[char]) -> Result<Vec<&str>> {
        let first = self
            .head()?
            .into_iter()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with(comments));
        Ok(first
            .unwrap_or_default()
            .split(comments)
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The next lines, without consuming them.
    pub(crate) fn head(&mut self) -> Result<Vec<&str>> {
        let mut bytes: usize = self.ahead.iter().map(String::len).sum();
        while self.ahead.len() < HEAD_LINES && bytes < HEAD_BYTES && self.read_line()? {
            bytes += self.text.len();
            self.ahead.push_back(self.text.clone());
        }
        Ok(self.ahead.iter().map(String::as_str).collect())
    }

    pub(crate) fn next(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.advance()?.then(|| self.current()))
    }

    /// The next line that is neither blank nor a comment.
    pub(crate) fn next_content(&mut self, comments: &[char]) -> Result<Option<Line<'_>>> {
        while self.advance()? {
            let end = self.text.bytes().position(|byte| comments.contains(&char::from(byte)));
            let content = &self.text[..end.unwrap_or(self.text.len())];
            if !content.trim().is_empty() {
                self.text.truncate(content.len());
                return Ok(Some(self.current()));
            }
        }
        Ok(None)
    }

    /// All that is left, with plain line ends.
    pub(crate) fn into_text(mut self, limit: usize) -> Result<String> {
        let mut all = String::new();
        while let Some(line) = self.next()? {
            all.extend([line.text, "\n"]);
            if all.len() > limit {
                return Err(
                    line.error(format!("the file is over the limit of {} MiB", limit >> 20))
                );
            }
        }
        Ok(all)
    }

    pub(super) fn current(&self) -> Line<'_> {
        Line { text: &self.text, number: self.number, path: &self.path }
    }

    pub(super) fn advance(&mut self) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(line) => self.text = line,
            None if self.read_line()? => {}
            None => return Ok(false),
        }
        self.number += 1;
        Ok(true)
    }

    fn read_line(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        let number = self.number + self.ahead.len() as u64 + 1;
        let found = self
            .read_bytes(&mut bytes)
            .map_err(|cause| Error::at_line(&self.path, number, unreadable(&cause)))?;
        self.blank_run =
            if bytes.len() < 3 && bytes.trim_ascii().is_empty() { self.blank_run + 1 } else { 0 };
        if self.blank_run > limits::BLANK_LINES {
            return Err(Error::at_line(
                &self.path,
                number,
                format!("blank lines in a row are over the limit of {}", limits::BLANK_LINES),
            ));
        }
        if memchr::memchr(0, &bytes).is_some() {
            return Err(Error::at_line(
                &self.path,
                number,
                "this is not a text file; unpack an archive, or save a spreadsheet as CSV",
            ));
        }
        self.text = String::from_utf8(bytes).unwrap_or_else(|bad| {
            WINDOWS_1252.decode_without_bom_handling(bad.as_bytes()).0.into_owned()
        });
        // Files that were joined together have a mark at the start of each part.
        if self.text.starts_with('\u{feff}') {
            self.text.remove(0);
        }
        Ok(found)
    }

    fn read_bytes(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!line.is_empty());
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            line.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.reader.consume(used);
            self.bytes_read += used as u64;
            if line.len() > limits::LINE_BYTES {
                return Err(io::Error::other(format!(
                    "a line is over the limit of {} MiB",
                    limits::LINE_BYTES >> 20
                )));
            }
            if self.bytes_read > limits::UNPACKED_BYTES {
                return Err(io::Error::other(format!(
                    "the file is over the limit of {} GiB",
                    limits::UNPACKED_BYTES >> 30
                )));
            }
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

impl Line<'_> {
    pub(crate) fn error(&self, cause: impl Display) -> Error {
        Error::at_line(self.path, self.number, cause)
    }

    /// A finite number in a format that has no thousands. A decimal comma is taken where it can be nothing else.
    pub(crate) fn number(&self, what: &str, field: &str) -> Result<f64> {
        let with_comma = |fault| {
            DecimalMark::shown_by(field)
                .filter(|&mark| mark == DecimalMark::Comma)
                .map_or(Err(fault), |mark| mark.read(field))
        };
        number::finite(field).or_else(with_comma).map_err(|fault| self.fault(what, field, fault))
    }

    pub(crate) fn seconds(&self, what: &str, field: &str) -> Result<Time> {
        Time::checked_secs(self.number(what, field)?)
            .map_err(|fault| self.fault(what, field, fault))
    }

    pub(crate) fn count(&self, what: &str, field: &str) -> Result<usize> {
        match self.number(what, field)? {
            count if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
            _ => Err(self.fault(what, field, "is not a whole number of 0 or more")),
        }
    }

    pub(crate) fn fault(&self, what: &str, field: &str, fault: &str) -> Error {
        self.error(format!("{what} {} {fault}", quoted(field)))
    }

    /// Refuses to take a further item when `count` are held already.
    pub(crate) fn within_limit(&self, count: usize, limit: usize, items: &str) -> Result<()> {
        if count < limit {
            Ok(())
        } else {
            Err(self.error(format!("the file is over the limit of {limit} {items}")))
        }
    }
}

fn buffered(reader: impl Read + 'static) -> Box<dyn BufRead> {
    Box::new(BufReader::with_capacity(1 << 16, reader))
}

pub(super) fn unpacked(source: impl Read + 'static) -> io::Result<Box<dyn BufRead>> {
    let mut reader = buffered(source);
    Ok(if reader.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        buffered(MultiGzDecoder::new(reader))
    } else {
        reader
    })
}

fn decoded(source: impl Read + 'static) -> io::Result<Box<dyn BufRead>> {
    let mut reader = unpacked(source)?;
    Ok(match wide_encoding(reader.fill_buf()?) {
        Some(encoding) => {
            buffered(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(reader))
        }
        None => reader,
    })
}

fn wide_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

pub(super) fn unreadable(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => "no such file".to_owned(),
        io::ErrorKind::UnexpectedEof => {
            "the gzip data is cut off; copy or download the file again".to_owned()
        }
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            format!("the gzip data is damaged ({cause})")
        }
        io::ErrorKind::Other => cause.to_string(),
        _ => format!("cannot be read: {cause}"),
    }
}
