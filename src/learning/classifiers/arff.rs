//! Weka's ARFF format, with numeric and nominal attributes.

use std::io::Write;
use std::path::Path;

use super::{Attribute, Dataset};
use crate::base::error::{Error, Result, quoted};
use crate::base::output;
use crate::inputs::text::{Line, Lines};

pub(super) fn is_arff(lines: &mut Lines) -> Result<bool> {
    let first = lines
        .head()?
        .into_iter()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('%'));
    Ok(first.is_some_and(|line| line.starts_with('@')))
}

/// The attributes, the class among them, and each row's values.
pub(super) fn read(mut lines: Lines) -> Result<(Vec<Attribute>, Vec<Vec<f64>>)> {
    let (mut attributes, mut rows, mut in_data) = (Vec::<Attribute>::new(), Vec::new(), false);
    while let Some(line) = lines.next()? {
        let words = words(&line)?;
        match words.first().map(|word| word.text.to_lowercase()).as_deref() {
            None => {}
            Some(_) if in_data => rows.push(row(&line, &words, &attributes)?),
            Some("@relation") => {}
            Some("@attribute") => attributes.push(attribute(&line, &words[1..])?),
            Some("@data") => in_data = true,
            Some(_) => return Err(line.error("expected @relation, @attribute or @data")),
        }
    }
    if in_data {
        Ok((attributes, rows))
    } else {
        Err(Error::in_file(lines.path(), "there is no @data line"))
    }
}

struct Word {
    text: String,
    was_quoted: bool,
}

impl Word {
    fn is(&self, mark: &str) -> bool {
        !self.was_quoted && self.text == mark
    }
}

/// Splits a line at commas and white space, up to any comment. A brace is a word of its own.
fn words(line: &Line) -> Result<Vec<Word>> {
    let (mut words, mut chars) = (Vec::new(), line.text.chars().peekable());
    let separates = |c: char| c == ',' || c.is_whitespace();
    while let Some(first) = chars.find(|&c| !separates(c)).filter(|&c| c != '%') {
        let (was_quoted, mut text) = ("'\"".contains(first), String::new());
        if was_quoted {
            while let c =
                chars.next().ok_or_else(|| line.error("a quote opens here and is never closed"))?
                && c != first
            {
                text.push(if c == '\\' { chars.next().unwrap_or(c) } else { c });
            }
        } else {
            text.push(first);
            text.extend(std::iter::from_fn(|| {
                chars.next_if(|&c| !separates(c) && !"{}%".contains(c) && !"{}".contains(first))
            }));
        }
        words.push(Word { text, was_quoted });
    }
    Ok(words)
}

fn attribute(line: &Line, words: &[Word]) -> Result<Attribute> {
    match words {
        [name, open, values @ .., close] if open.is("{") && close.is("}") && !values.is_empty() => {
            Ok(Attribute {
                name: name.text.clone(),
                values: Some(values.iter().map(|value| value.text.clone()).collect()),
            })
        }
        [name, kind, ..]
            if ["numeric", "real", "integer"].contains(&kind.text.to_lowercase().as_str()) =>
        {
            Ok(Attribute::numeric(&name.text))
        }
        _ => Err(line.error(
            "an attribute needs a name, then `numeric` or a list of values in {braces}; strings \
             and dates are not supported",
        )),
    }
}

fn row(line: &Line, words: &[Word], attributes: &[Attribute]) -> Result<Vec<f64>> {
    if words.iter().any(|word| word.is("{")) {
        return Err(line.error("sparse and weighted rows are not supported"));
    }
    if words.len() != attributes.len() {
        return Err(line.error(format!(
            "the row has {} values, but there are {} attributes",
            words.len(),
            attributes.len()
        )));
    }
    let value = |(word, attribute): (&Word, &Attribute)| match &attribute.values {
        _ if word.is("?") => Ok(f64::NAN),
        None => line.number(&quoted(&attribute.name), &word.text).and_then(|value| {
            super::read::moderate(value).map_err(|fault| line.fault("the value", &word.text, fault))
        }),
        Some(values) => values
            .iter()
            .position(|value| *value == word.text)
            .map(|position| position as f64)
            .ok_or_else(|| {
                line.fault(&quoted(&attribute.name), &word.text, "is not among its declared values")
            }),
    };
    words.iter().zip(attributes).map(|pair| Ok(value(pair)?)).collect()
}

impl Dataset {
    /// The attributes must be numeric.
    pub(crate) fn write_arff(&self, path: &Path, relation: &str) -> Result<()> {
        let quote = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
        output::write_with(path, |file: &mut dyn Write| {
            writeln!(file, "@relation {}\n", quote(relation))?;
            self.attributes.iter().try_for_each(|attribute| {
                writeln!(file, "@attribute {} numeric", attribute.name)
            })?;
            writeln!(
                file,
                "@attribute best {{{}}}\n\n@data",
                self.classes.iter().map(|class| quote(class)).collect::<Vec<_>>().join(",")
            )?;
            self.rows.iter().try_for_each(|row| {
                writeln!(
                    file,
                    "{}{}",
                    row.values.iter().map(|value| format!("{value},")).collect::<String>(),
                    quote(&self.classes[row.class])
                )
            })
        })
    }
}
