//! The sentences that open a stored report, for a caller that shows results in its own way.

use std::path::Path;

use crate::base::error::Result;
use crate::experiments::runs::{Results, StudyIndex};
use crate::presentation::gallery::Gallery;
use crate::presentation::report::{Narrator, Wording};
use crate::presentation::study_pages::Findings;

/// Of the results that `command` has left in the folder. It writes nothing.
pub(crate) fn findings(folder: &Path, command: &str) -> Result<Vec<String>> {
    if command != "run" {
        return Ok(StudyIndex::<Findings>::read(folder, command)?.findings.sentences);
    }
    let results = Results::open(folder)?;
    let gallery = Gallery::of(&results.manifest, &results.manifest.scenario.source(folder))?;
    let words = Wording::new(&results.manifest, &gallery.theme.style);
    let sections = Narrator::new(&results, &words)?.of_experiment();
    Ok(sections.into_iter().flat_map(|section| section.sentences).collect())
}
