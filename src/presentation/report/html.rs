//! A report: one file that works offline.

use std::fmt::Write;
use std::path::Path;

use super::Table;
use super::markup::html;
use crate::base::error::Result;
use crate::base::output;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
.table { overflow-x: auto; margin-top: 1.5rem; }
table { border-collapse: collapse; border-block: 2px solid; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem; }
th { border-bottom: 1px solid; }
th, td { padding: .1rem .7rem; text-align: left; }
.n { text-align: right; white-space: nowrap; }
.star { position: absolute; }
td:has(.star) { position: relative; }
.note, figcaption { color: #555; font-size: .85rem; }
.warning { background: #fff6dd; }
figure { display: inline-block; vertical-align: top; margin: 1rem 1.5rem 1rem 0; max-width: 100%; }
svg { max-width: 100%; height: auto; zoom: 1.4; }
pre { background: #f4f4f4; padding: .8rem; overflow-x: auto; }
</style>
"#;

/// A page that is filled from the top down. All text is escaped on the way in.
pub(crate) struct Report(String);

impl Report {
    pub(crate) fn new(title: &str) -> Self {
        let mut report = Self(HEAD.to_owned());
        report.element("title", title);
        report.element("h1", title);
        report
    }

    /// `tag` is a heading, `p` or `pre`.
    pub(crate) fn element(&mut self, tag: &'static str, text: &str) {
        let _ = writeln!(self.0, "<{tag}>{}</{tag}>", html(text));
    }

    pub(crate) fn list(&mut self, items: &[String]) {
        self.list_of_class("", items);
    }

    pub(crate) fn warnings(&mut self, warnings: &[String]) {
        if !warnings.is_empty() {
            self.element("h2", "Warnings");
            self.list_of_class("warning", warnings);
        }
    }

    fn list_of_class(&mut self, class: &str, items: &[String]) {
        let _ = write!(self.0, "<ul class=\"{class}\">");
        items.iter().for_each(|item| self.element("li", item));
        self.0 += "</ul>\n";
    }

    pub(crate) fn table(&mut self, table: &Table) {
        self.0 += &table.html();
    }

    /// `svg` must be a picture of our own making.
    pub(crate) fn figure(&mut self, name: &str, svg: &str) {
        let _ = writeln!(
            self.0,
            "<figure>{svg}<figcaption>figures/{}</figcaption></figure>",
            html(name)
        );
    }

    pub(crate) fn write(self, path: &Path) -> Result<()> {
        output::write(path, self.0 + "</html>\n")
    }
}
