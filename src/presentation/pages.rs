//! Puts the tables and figures of stored runs together into a report.

use std::path::Path;

use maud::html;

use super::figure::{self, Figure, Request};
use super::report::{self, Report};
use crate::base::error::Result;
use crate::base::output::{point_suffix, shell_line};
use crate::experiments::runs::{Manifest, Results, StoredScenario};
use crate::experiments::scenario::{Drawing, InputFile, Source, Style};

/// The sweep points that get tables of their own.
const TABULATED_POINTS: usize = 50;

/// The figures to draw.
pub(crate) struct Gallery {
    pub(crate) requests: Vec<Request>,
    style: Style,
}

impl Gallery {
    /// Errors point into the `source`.
    pub(crate) fn new(manifest: &Manifest, drawing: Drawing, source: &Source) -> Result<Self> {
        let requests =
            figure::requests(manifest, &drawing).map_err(|fault| source.error(&fault))?;
        Ok(Self { requests, style: drawing.figures })
    }

    pub(crate) fn of(manifest: &Manifest, source: &Source) -> Result<Self> {
        Self::new(manifest, Drawing::of(source)?, source)
    }
}

/// Writes the statistics, the tables, the figures and the report. Returns what the figures lack.
pub(crate) fn write_report(
    results: &Results,
    gallery: Option<&Gallery>,
    folder: &Path,
) -> Result<Vec<String>> {
    report::write_summary(results, folder)?;
    report::write_comparisons(results, folder)?;
    let manifest = &results.manifest;
    let (figures, lacks) = gallery
        .map_or(Ok(Default::default()), |gallery| figure::of_results(results, &gallery.requests))?;

    let points = || results.by_point().take(TABULATED_POINTS);
    let mut page = Report::new(&manifest.name);
    page.add(html! { h2 { "Findings" } });
    for series in points() {
        if !manifest.swept_keys.is_empty() {
            page.add(html! { h3 { (manifest.point_name(series[0].point)) } });
        }
        page.list(&report::findings(results, series));
    }
    if manifest.points.len() > TABULATED_POINTS {
        page.add(html! {
            p {
                "These are the first " (TABULATED_POINTS) " of " (manifest.points.len())
                " sweep points; summary.csv and comparisons.csv have all."
            }
        });
    }
    page.warnings(&[&manifest.warnings[..], &results.doubts(), &lacks].concat());
    if let Some(gallery) = gallery {
        present_figures(&figures, &gallery.style, &mut page, folder)?;
    }
    page.add(html! { h2 { "Tables" } });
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
    page.add(html! {
        @if manifest.starts_programs() {
            p { "An external policy needs --allow-exec too." }
        }
        p {
            "These runs were made by idlegrid " (manifest.program.version) ". "
            code { "idlegrid verify" } " on this folder does them again and compares."
        }
    });
    page.write(&folder.join("report.html"))?;
    Ok(lacks)
}

pub(super) fn present_figures(
    figures: &[Figure],
    style: &Style,
    page: &mut Report,
    folder: &Path,
) -> Result<()> {
    page.add(html! { h2 { "Figures" } });
    figures.iter().for_each(|figure| page.figure(&figure.name, &figure.picture.svg));
    figure::write_all(figures, &style.formats, folder)
}

pub(super) fn how_to_reproduce(
    page: &mut Report,
    command: &str,
    scenario: &StoredScenario,
    inputs: &[InputFile],
) {
    let overrides = scenario.overrides.iter().flat_map(|text| ["--set", text]);
    let line = shell_line(["idlegrid", command, "scenario.toml"].into_iter().chain(overrides));
    page.add(html! {
        h2 { "How to reproduce this" }
        p {
            "Save the scenario below as scenario.toml, with any input files at the paths that it "
            "gives, and run:"
        }
        pre { (line) }
        pre { (scenario.text) }
        @if !inputs.is_empty() {
            p { "The SHA-256 of each input:" }
            pre { @for input in inputs { (input.sha256) "  " (input.path) "\n" } }
        }
    });
}
