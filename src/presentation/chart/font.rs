//! The fonts of a picture: two that are built in, and any from a file or the system.

use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use resvg::usvg::fontdb::{Database, FaceInfo, Family, Query, Source};
use rustc_hash::FxHashMap;

use crate::base::error::{folded, nearest, quoted};

/// Its letters have the widths of Times'.
const SERIF: &[u8] = include_bytes!("LiberationSerif-Regular.ttf");
const MOST_BYTES: u64 = 200 << 20;

/// Some faces, of which each fills the gaps of those before it. The built-in sans comes last.
#[derive(Clone)]
pub(crate) struct Font {
    pub(super) faces: Arc<Database>,
    /// For each face, its letters' widths in ems. They are slow to collect, so only when needed.
    widths: Arc<[OnceLock<FxHashMap<char, f64>>]>,
}

impl Default for Font {
    fn default() -> Self {
        static SANS: LazyLock<Font> = LazyLock::new(|| Font::of(Vec::new()));
        SANS.clone()
    }
}

impl Font {
    pub(crate) fn serif() -> Self {
        static ONCE: LazyLock<Font> = LazyLock::new(|| Font::of(vec![built_in(SERIF)]));
        ONCE.clone()
    }

    /// Files are relative to `folder`.
    pub(crate) fn named(names: &[String], folder: &Path) -> Result<Self, String> {
        let faces = names.iter().map(|name| find(name, folder)).collect::<Result<Vec<_>, _>>()?;
        Ok(if faces.is_empty() { Self::default() } else { Self::of(faces) })
    }

    fn of(chosen: Vec<FaceInfo>) -> Self {
        let mut faces = Database::new();
        for face in chosen.into_iter().chain([built_in(dejavu::sans::regular())]) {
            faces.push_face_info(face);
        }
        Self { widths: faces.faces().map(|_| OnceLock::new()).collect(), faces: Arc::new(faces) }
    }

    fn widths_of_face(&self, number: usize) -> &FxHashMap<char, f64> {
        self.widths[number].get_or_init(|| {
            let face = self.faces.faces().nth(number);
            face.and_then(|face| self.faces.with_face_data(face.id, widths)?).unwrap_or_default()
        })
    }

    fn widths(&self) -> impl Iterator<Item = &FxHashMap<char, f64>> {
        (0..self.widths.len()).map(|number| self.widths_of_face(number))
    }

    pub(super) fn is_default(&self) -> bool {
        self.faces.len() == 1
    }

    pub(super) fn has(&self, letter: char) -> bool {
        self.widths().any(|face| face.contains_key(&letter))
    }

    /// In ems. As in drawing, a text is set in one face if any has all of its letters.
    pub(crate) fn width(&self, text: &str) -> f64 {
        let in_one =
            |face: &FxHashMap<char, f64>| text.chars().map(|letter| face.get(&letter)).sum();
        let of = |letter| self.widths().find_map(|face| face.get(&letter)).unwrap_or(&1.0);
        self.widths().find_map(in_one).unwrap_or_else(|| text.chars().map(of).sum())
    }

    /// As a list in CSS, for viewers of SVG, which use their own fonts.
    pub(super) fn families(&self) -> String {
        let family = |face: &FaceInfo| {
            let name = face.families.first().map_or("", |family| &family.0);
            match name {
                "DejaVu Sans" => "DejaVu Sans, Verdana".to_owned(),
                "Liberation Serif" => "Liberation Serif, Times New Roman, Times".to_owned(),
                _ => format!("'{}'", name.replace(|c: char| !c.is_alphanumeric() && c != '-', " ")),
            }
        };
        let mut families: Vec<String> = self.faces.faces().map(family).collect();
        families.dedup();
        families.join(", ") + ", sans-serif"
    }
}

fn first_face(data: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<FaceInfo> {
    let mut faces = Database::new();
    faces.load_font_source(Source::Binary(Arc::new(data)));
    faces.faces().next().cloned()
}

fn built_in(data: &'static [u8]) -> FaceInfo {
    first_face(data).expect("the built-in fonts are valid")
}

fn find(name: &str, folder: &Path) -> Result<FaceInfo, String> {
    let plain = folded(name);
    let is_file = plain.contains(['/', '\\'])
        || [".ttf", ".otf", ".ttc", ".otc"].iter().any(|end| plain.ends_with(end));
    match plain.as_str() {
        "sans" => Ok(built_in(dejavu::sans::regular())),
        "serif" | "times" => Ok(built_in(SERIF)),
        _ if is_file => from_file(&folder.join(name)),
        _ => from_system(name),
    }
}

fn from_file(path: &Path) -> Result<FaceInfo, String> {
    let refused = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    let facts = path.metadata().map_err(|cause| refused(&cause))?;
    if !facts.is_file() || facts.len() > MOST_BYTES {
        return Err(refused(&"expected a file of at most 200 MiB"));
    }
    let data = std::fs::read(path).map_err(|cause| refused(&cause))?;
    first_face(data).ok_or_else(|| refused(&"this is no TrueType or OpenType font"))
}

fn from_system(name: &str) -> Result<FaceInfo, String> {
    let mut system = Database::new();
    system.load_system_fonts();
    let known = || system.faces().flat_map(|face| &face.families).map(|family| family.0.as_str());
    let regular = known().find(|family| folded(family) == folded(name)).and_then(|family| {
        system.face(system.query(&Query { families: &[Family::Name(family)], ..Query::default() })?)
    });
    regular.cloned().ok_or_else(|| {
        let help = match nearest(name, ["sans", "serif"].into_iter().chain(known())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "name another, a .ttf or .otf file, \"sans\" or \"serif\"".to_owned(),
        };
        format!("this system has no font {}; {help}", quoted(name))
    })
}

fn widths(data: &[u8], index: u32) -> Option<FxHashMap<char, f64>> {
    let (face, mut widths) = (ttf_parser::Face::parse(data, index).ok()?, FxHashMap::default());
    let width = |letter| {
        let advance = face.glyph_hor_advance(face.glyph_index(letter)?)?;
        Some((letter, f64::from(advance) / f64::from(face.units_per_em())))
    };
    for table in face.tables().cmap?.subtables.into_iter().filter(|table| table.is_unicode()) {
        table.codepoints(|code| widths.extend(char::from_u32(code).and_then(width)));
    }
    Some(widths)
}

#[cfg(test)]
mod tests {
    use super::Font;

    #[test]
    fn widths_follow_the_fonts_metrics() {
        // Every digit of DejaVu Sans advances 1303 of 2048 units. In Times, a digit is half an em and M is 0.889.
        assert_eq!(Font::default().width("2048"), 4.0 * 1303.0 / 2048.0);
        assert!((Font::serif().width("20M") - 1.889).abs() < 1e-3);
    }
}
