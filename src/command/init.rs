//! `idlegrid init`.

use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::base::output;
use crate::experiments::scenario::{Catalog, json_schema};

const SCENARIO: &str = include_str!("../../scenarios/starter/scenario.toml");
const PYTHON: [(&str, &str); 2] = [
    ("mine.py", include_str!("../../scenarios/starter/mine.py")),
    ("idlegrid_policy.py", include_str!("../../scenarios/starter/idlegrid_policy.py")),
];
const PYTHON_ENTRY: &str =
    r#"# { name = "external", command = ["python3", "mine.py"], label = "mine" },"#;

#[derive(clap::Args)]
pub(super) struct Init {
    /// The folder to write to, or the scenario's own name if it ends in .toml
    #[arg(default_value = ".")]
    place: PathBuf,
    /// Also write a policy in Python, and the module that it needs
    #[arg(long)]
    python: bool,
}

impl Init {
    pub(super) fn run(self, catalog: &Catalog) -> Result<()> {
        let is_file =
            self.place.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let scenario = if is_file { self.place } else { self.place.join("scenario.toml") };
        let text = if self.python {
            SCENARIO.replace(PYTHON_ENTRY, &PYTHON_ENTRY[2..])
        } else {
            SCENARIO.to_owned()
        };
        let mut files = vec![(scenario.clone(), text)];
        files.extend(
            PYTHON
                .iter()
                .filter(|_| self.python)
                .map(|&(name, text)| (scenario.with_file_name(name), text.to_owned())),
        );
        let differs = |(path, text): &&(PathBuf, String)| {
            path.exists() && std::fs::read(path).ok().as_deref() != Some(text.as_bytes())
        };
        if let Some((path, _)) = files.iter().find(differs) {
            return Err(Error::in_file(path, "this file exists already; name another folder"));
        }
        files.push((
            scenario.with_file_name("idlegrid.schema.json"),
            format!("{:#}\n", json_schema(catalog)),
        ));
        for (path, text) in files {
            output::write(&path, text)?;
            super::show(format_args!("Wrote {}", path.display()));
        }
        super::show(format_args!(
            "Next: idlegrid run {}{}",
            scenario.display(),
            if self.python { " --allow-exec" } else { "" }
        ));
        Ok(())
    }
}
