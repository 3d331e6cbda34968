//! A file as lines of text, whatever its compression, encoding and line ends.

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::number;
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
        let reader = File::open(path)
            .and_then(decoded)
            .map_err(|cause| Error::in_file(path, unreadable(&cause)))?;
        Ok(Self {
            path: path.to_owned(),
            reader,
            ahead: VecDeque::new(),
            text: String::new(),
            number: 0,
            bytes_read: 0,
            after_carriage_return: false,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The next lines, without consuming them.
    pub(crate) fn head(&mut self) -> Result<impl Iterator<Item = &str> + Clone> {
        let mut bytes: usize = self.ahead.iter().map(String::len).sum();
        while self.ahead.len() < HEAD_LINES && bytes < HEAD_BYTES && self.read_line()? {
            bytes += self.text.len();
            self.ahead.push_back(self.text.clone());
        }
        Ok(self.ahead.iter().map(String::as_str))
    }

    pub(crate) fn next(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.advance()?.then(|| self.current()))
    }

    /// The next line that is neither blank nor a comment.
    pub(crate) fn next_content(&mut self, comment: char) -> Result<Option<Line<'_>>> {
        while self.advance()? {
            let content = self.text.split(comment).next().unwrap_or_default();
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

    /// A finite number in a format that fixes the decimal point.
    pub(crate) fn number(&self, what: &str, field: &str) -> Result<f64> {
        number::finite(field).map_err(|fault| self.fault(what, field, fault))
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

fn decoded(file: File) -> io::Result<Box<dyn BufRead>> {
    let mut reader = buffered(file);
    if reader.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        reader = buffered(MultiGzDecoder::new(reader));
    }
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

fn unreadable(cause: &io::Error) -> String {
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
