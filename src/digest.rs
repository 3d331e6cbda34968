//! SHA-256 digests in hexadecimal.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use sha2::{Digest, Sha256};

fn hexadecimal(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn of_text(text: &str) -> String {
    hexadecimal(Sha256::new_with_prefix(text))
}

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    let (mut reader, mut hasher) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let buffer @ [_, ..] = reader.fill_buf()? {
        hasher.update(buffer);
        let length = buffer.len();
        reader.consume(length);
    }
    Ok(hexadecimal(hasher))
}

/// Of a file, or of the names and contents of all that is in a folder and not hidden.
pub(crate) fn of_path(path: &Path) -> io::Result<String> {
    if !path.is_dir() {
        return of_file(path);
    }
    let mut names = std::fs::read_dir(path)?
        .map(|entry| Ok(entry?.file_name()))
        .collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    let lines = names
        .iter()
        .map(|name| Ok(format!("{}  {}\n", of_path(&path.join(name))?, name.display())));
    Ok(of_text(&lines.collect::<io::Result<String>>()?))
}
