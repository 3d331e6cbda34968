//! From stored runs to tables, figures and the report, on disk and in the terminal.

use std::path::Path;

use super::{show, warn};
use crate::base::error::{Error, Result};
use crate::base::output::point_suffix;
use crate::experiments::runs::{Manifest, Publication, Results, Status, Store, StoredScenario};
use crate::experiments::scenario::{Document, Drawing, InputFile, Style};
use crate::presentation::figure::{self, Figure, Request};
use crate::presentation::report::{self, Report};

/// The sweep points that get tables in the terminal, and in files.
const PRINTED_POINTS: usize = 6;
const TABULATED_POINTS: usize = 50;

/// The figures to draw.
pub(super) struct Gallery {
    pub(super) requests: Vec<Request>,
    pub(super) style: Style,
}

impl Gallery {
    pub(super) fn of(
        manifest: &Manifest,
        document: &Document,
        overrides: &[String],
    ) -> Result<Self> {
        let drawing = Drawing::of(document, overrides)?;
        Ok(Self {
            requests: figure::requests(manifest, &drawing)
                .map_err(|fault| document.error(&fault))?,
            style: drawing.figures,
        })
    }
}

/// Publishes an experiment whose runs are all in the store.
pub(super) fn publish(store: &Store, manifest: Manifest, gallery: Option<&Gallery>) -> Result<()> {
    let publication = Publication::begin(store, manifest)?;
    let results = Results::read(publication.staging(), publication.manifest.clone())?;
    let warnings = present(&results, gallery, publication.staging())?;
    let aside = publication.commit()?;
    results
        .by_point()
        .take(PRINTED_POINTS)
        .flat_map(|series| report::run_tables(&results, series))
        .for_each(|(_, table)| show(table));
    if let Some(more @ 1..) = results.manifest.points.len().checked_sub(PRINTED_POINTS) {
        show(format_args!("{more} more sweep points are in summary.csv and comparisons.csv."));
    }
    warn(&warnings);
    super::say_where(&store.folder, aside);
    match results.count(Status::Error) {
        0 => Ok(()),
        errors => Err(Error::Failed(format!("{errors} runs ended in an error"))),
    }
}

/// Writes the statistics, the tables, the figures and the report. Returns the warnings that have not been shown yet.
pub(super) fn present(
    results: &Results,
    gallery: Option<&Gallery>,
    folder: &Path,
) -> Result<Vec<String>> {
    report::write_summary(results, folder)?;
    report::write_comparisons(results, folder)?;
    let manifest = &results.manifest;
    let (figures, lacks) = gallery
        .map_or(Ok(Default::default()), |gallery| figure::of_results(results, &gallery.requests))?;
    let warnings = [results.warnings(), lacks].concat();
    let points = || results.by_point().take(TABULATED_POINTS);
    let mut page = Report::new(&manifest.name);
    page.element("h2", "Findings");
    for series in points() {
        if !manifest.swept_keys.is_empty() {
            page.element("h3", &manifest.point_name(series[0].point));
        }
        page.list(&report::findings(results, series));
    }
    if manifest.points.len() > TABULATED_POINTS {
        page.element(
            "p",
            &format!(
                "These are the first {TABULATED_POINTS} of {} sweep points; summary.csv and \
                 comparisons.csv have all.",
                manifest.points.len()
            ),
        );
    }
    page.warnings(&[&manifest.warnings[..], &warnings].concat());
    if let Some(gallery) = gallery {
        present_figures(&figures, &gallery.style, &mut page, folder)?;
    }
    page.element("h2", "Tables");
    for series in points() {
        for (name, table) in report::run_tables(results, series) {
            report::write_table(
                &table,
                &(name.to_owned() + &point_suffix(&manifest.points[series[0].point].swept)),
                folder,
            )?;
            page.table(&table);
        }
    }
    how_to_reproduce(&mut page, "run", &manifest.scenario, &manifest.inputs);
    page.element(
        "p",
        &format!(
            "These runs were made by idlegrid {}. `idlegrid verify` on this folder does them \
             again and compares.",
            manifest.program.version
        ),
    );
    page.write(&folder.join("report.html"))?;
    Ok(warnings)
}

pub(super) fn present_figures(
    figures: &[Figure],
    style: &Style,
    page: &mut Report,
    folder: &Path,
) -> Result<()> {
    page.element("h2", "Figures");
    figures.iter().for_each(|figure| page.figure(&figure.name, &figure.picture.svg));
    figure::write_all(figures, &style.formats, folder)
}

pub(super) fn how_to_reproduce(
    page: &mut Report,
    command: &str,
    scenario: &StoredScenario,
    inputs: &[InputFile],
) {
    page.element("h2", "How to reproduce this");
    page.element(
        "p",
        "Save the scenario below as scenario.toml, with any input files at the paths that it \
         gives, and run:",
    );
    let overrides = scenario.overrides.iter().flat_map(|text| ["--set", text]);
    page.element(
        "pre",
        &super::shell_line(["idlegrid", command, "scenario.toml"].into_iter().chain(overrides)),
    );
    page.element("pre", &scenario.text);
    if command == "run"
        && scenario.overrides.iter().chain([&scenario.text]).any(|text| text.contains("external"))
    {
        page.element("p", "An external policy needs --allow-exec too.");
    }
    if !inputs.is_empty() {
        page.element("p", "The SHA-256 of each input:");
        page.element(
            "pre",
            &inputs
                .iter()
                .map(|input| format!("{}  {}\n", input.sha256, input.path))
                .collect::<String>(),
        );
    }
}
