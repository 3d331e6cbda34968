//! A table as LaTeX or Markdown, with users' text kept as text.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::table::{Cell, Table};
use crate::base::error::{Result, printable};
use crate::base::output;

pub(crate) fn write_table(table: &Table, name: &str, folder: &Path) -> Result<()> {
    output::write(&folder.join("tables").join(format!("{name}.tex")), table.latex())?;
    output::write(&folder.join("tables").join(format!("{name}.md")), table.markdown())
}

impl Table {
    /// Each row's cells, escaped, with `bold` round the best and `star` after the significant.
    fn cells(&self, escape: fn(&str) -> String, bold: [&str; 2], star: &str) -> Vec<Vec<String>> {
        let marked = |cell: &Cell| {
            let [open, close] = if cell.is_best { bold } else { [""; 2] };
            format!(
                "{open}{}{close}{}",
                escape(&cell.text),
                if cell.is_significant { star } else { "" }
            )
        };
        self.rows.iter().map(|row| row.iter().map(marked).collect()).collect()
    }

    /// A `tabular` for `\input`, which needs only the booktabs package.
    fn latex(&self) -> String {
        // The empty group keeps a cell that begins with `[` or `*` from being read as part of `\\`.
        let line = |cells: &Vec<String>| format!("{{}}{} \\\\\n", cells.join(" & "));
        let columns = "l".repeat(self.names) + &"r".repeat(self.header.len() - self.names);
        let comments: String = [&self.title]
            .into_iter()
            .chain(&self.notes)
            .map(|text| format!("% {}\n", latex(text)))
            .collect();
        let (header, rows) = (
            self.header.iter().map(|title| latex(title)).collect(),
            self.cells(latex, ["\\textbf{", "}"], "\\rlap{$^{*}$}"),
        );
        format!(
            "{comments}\\begin{{tabular}}{{{columns}}}\n\\toprule\n{}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n",
            line(&header),
            rows.iter().map(line).collect::<String>()
        )
    }

    fn markdown(&self) -> String {
        let header = self.header.iter().map(|title| markdown(title)).collect();
        let rule = (0..self.header.len())
            .map(|column| if column < self.names { ":--" } else { "--:" }.to_owned())
            .collect();
        let lines: String = [header, rule]
            .iter()
            .chain(&self.cells(markdown, ["**"; 2], " \\*"))
            .map(|cells: &Vec<String>| format!("| {} |\n", cells.join(" | ")))
            .collect();
        format!(
            "Table: {}\n\n{lines}{}",
            markdown(&self.title),
            self.notes.iter().map(|note| format!("\n{}\n", markdown(note))).collect::<String>()
        )
    }
}

fn markdown(text: &str) -> String {
    let escaped = |c: char| match c {
        '&' | '<' | '>' => maud::html! { (c) }.into_string(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' | '@' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).chars().map(escaped).collect()
}

/// ASCII that pdflatex sets without further packages. A character that it has no glyph for shows as its code point.
fn latex(text: &str) -> String {
    const GREEK: &str = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa \
                         λlambda μmu µmu νnu ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi \
                         χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi \
                         ΩOmega ±pm ×times ≤leq ≥geq ≈approx ∞infty →rightarrow †dagger ·cdot";
    const ACCENTS: [(char, &str); 13] = [
        ('\u{300}', "`"),
        ('\u{301}', "'"),
        ('\u{302}', "^"),
        ('\u{303}', "~"),
        ('\u{304}', "="),
        ('\u{306}', "u"),
        ('\u{307}', "."),
        ('\u{308}', "\""),
        ('\u{30a}', "r"),
        ('\u{30b}', "H"),
        ('\u{30c}', "v"),
        ('\u{326}', "c"),
        ('\u{327}', "c"),
    ];
    let accented = |c: char| match *c.nfd().collect::<Vec<_>>() {
        [base, mark] if base.is_ascii_alphabetic() => {
            let accent = ACCENTS.iter().find(|accent| accent.0 == mark)?.1;
            Some(format!(
                "\\{accent}{{{}{base}}}",
                if "ij".contains(base) && accent != "c" { "\\" } else { "" }
            ))
        }
        _ => None,
    };
    let symbol = |c: char| {
        GREEK
            .split_whitespace()
            .find_map(|entry| entry.strip_prefix(c))
            .map(|name| format!("$\\{name}$"))
    };
    let escaped = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '<' | '>' | '|' => format!("${c}$"),
        '\\' => "$\\backslash$".to_owned(),
        '^' | '~' => format!("\\{c}{{}}"),
        '"' => "\\texttt{\"}".to_owned(),
        // These would join their neighbours in ligatures.
        '`' => "{}`{}".to_owned(),
        '–' | '−' => "--".to_owned(),
        'ß' => "\\ss{}".to_owned(),
        'ø' | 'Ø' => format!("\\{}{{}}", if c == 'ø' { 'o' } else { 'O' }),
        'ł' | 'Ł' => format!("\\{}{{}}", if c == 'ł' { 'l' } else { 'L' }),
        _ if c.is_ascii() => c.to_string(),
        _ => {
            symbol(c).or_else(|| accented(c)).unwrap_or_else(|| format!("[U+{:04X}]", u32::from(c)))
        }
    };
    printable(text).replace("--", "-\0-").nfc().map(escaped).collect::<String>().replace('\0', "{}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text() {
        assert_eq!(latex("a_b & 50% <b>"), r"a\_b \& 50\% $<$b$>$");
        assert_eq!(latex("Frîncu α 中"), r"Fr\^{\i}ncu $\alpha$ [U+4E2D]");
        assert_eq!(markdown("<b>a_b|"), r"&lt;b&gt;a\_b\|");
    }
}
