//! `[figures]` and `[[figure]]`. Their comments become descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Source;
use super::sweep;
use super::typed::typed;
use crate::base::checked::{FontSize, Inches};
use crate::base::error::Result;
use crate::experiments::measure::Measure;

const POINTS_PER_INCH: f64 = 72.0;

/// The part of a scenario that concerns figures alone.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Drawing {
    pub(crate) figures: Style,
    pub(crate) figure: Vec<FigureSpec>,
}

impl Drawing {
    /// Whether a `--set` argument concerns figures.
    pub(crate) fn is_set_by(text: &str) -> bool {
        ["figures", "figure"].iter().any(|table| sweep::overlap(sweep::overridden_key(text), table))
    }

    /// Reads no input file, so results can be drawn where those are not at hand.
    pub(crate) fn of(source: &Source) -> Result<Self> {
        let mut table = source.document.table()?;
        for text in source.overrides.iter().filter(|text| Self::is_set_by(text)) {
            sweep::apply_override(text, &mut table, &mut Vec::new())
                .map_err(|cause| super::refused(text, &cause))?;
        }
        typed(table).map_err(|fault| source.error(&fault))
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Style {
    pub(crate) width: Width,
    /// In points.
    pub(crate) font_size: FontSize,
    /// Whether a line under each figure says what it shows. Incomplete runs and synthetic traces are noted regardless.
    pub(crate) notes: bool,
    /// What to show in place of a policy, a predictor or a swept key.
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) formats: Vec<ImageFormat>,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            width: Width::Named(Publisher::IeeeColumn),
            font_size: FontSize(8.0),
            notes: true,
            labels: BTreeMap::new(),
            formats: vec![ImageFormat::Svg, ImageFormat::Png, ImageFormat::Pdf],
        }
    }
}

impl Style {
    pub(crate) fn width_in_points(&self) -> f64 {
        let inches = match self.width {
            Width::Named(Publisher::IeeeColumn) => 3.5,
            Width::Named(Publisher::IeeePage) => 7.16,
            Width::Named(Publisher::AcmColumn) => 3.337,
            Width::Named(Publisher::AcmPage) => 7.006,
            Width::Inches(inches) => inches.0,
        };
        inches * POINTS_PER_INCH
    }

    pub(crate) fn label(&self, name: &str) -> String {
        self.labels.get(name).map_or(name, String::as_str).to_owned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ImageFormat {
    Svg,
    Png,
    Pdf,
}

/// A publisher's column or page, or inches.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Width {
    Named(Publisher),
    Inches(Inches),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(transform = crate::base::spellings::with_aliases::<Self>)]
pub(crate) enum Publisher {
    #[serde(alias = "ieee")]
    IeeeColumn,
    IeeePage,
    #[serde(alias = "acm")]
    AcmColumn,
    AcmPage,
}

impl<'de> Deserialize<'de> for Width {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        let width = if value.is_str() {
            typed(value).map(Self::Named)
        } else {
            typed(value).map(Self::Inches)
        };
        width.map_err(|fault| serde::de::Error::custom(fault.cause))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(transform = crate::base::spellings::with_aliases::<Self>)]
pub(crate) enum FigureKind {
    /// Means with intervals, by policy and predictor.
    #[default]
    Bars,
    /// Box plots, by policy and predictor.
    Boxes,
    /// A measure against the swept key `x`, with bands.
    Lines,
    /// A measure against `x` and `y`: swept keys, "policy" or "predictor".
    #[serde(alias = "heat-map")]
    Heatmap,
    /// Paired ratios to the baseline.
    Ratios,
    /// A measure against wasted machine time.
    TradeOff,
    /// Performance profiles.
    Profile,
    /// The distribution of flow time.
    Flow,
    /// The attempts and outages of one run.
    Gantt,
    /// The machines up over one run.
    Availability,
    /// When each machine is up, over one run.
    Raster,
    /// Which policy a selector chose when.
    Choices,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Group {
    #[default]
    Policy,
    Predictor,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected \"ascending\", \"descending\" or a list of labels")]
pub(crate) enum Order {
    ByValue(Direction),
    Listed(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Direction {
    Ascending,
    Descending,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FigureSpec {
    pub(crate) kind: FigureKind,
    /// The stem of its files. It replaces a usual figure of that name.
    pub(crate) name: Option<String>,
    /// By default the makespan.
    pub(crate) measure: Option<Measure>,
    /// For lines and heatmap. By default the first swept key.
    pub(crate) x: Option<String>,
    /// For heatmap. By default the next swept key, else the policy.
    pub(crate) y: Option<String>,
    /// For bars, boxes and ratios: what gets a row.
    pub(crate) group: Option<Group>,
    /// A value or a list, for `policy`, `predictor`, `replication` or a swept key.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub(crate) filter: toml::Table,
    /// Of the policies, or of the predictors if they are the group: by mean, or as listed.
    pub(crate) order: Option<Order>,
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) title: Option<String>,
    pub(crate) x_label: Option<String>,
    pub(crate) y_label: Option<String>,
    pub(crate) log_x: bool,
    pub(crate) log_y: bool,
    pub(crate) width: Option<Width>,
    /// In inches. A figure grows if its content needs more.
    pub(crate) height: Option<Inches>,
    pub(crate) font_size: Option<FontSize>,
}

impl FigureSpec {
    /// The common style, with what this figure changes.
    pub(crate) fn style(&self, common: &Style) -> Style {
        let mut style = Style {
            width: self.width.unwrap_or(common.width),
            font_size: self.font_size.unwrap_or(common.font_size),
            ..common.clone()
        };
        style.labels.extend(self.labels.clone());
        style
    }

    pub(crate) fn height_in_points(&self) -> Option<f64> {
        self.height.map(|inches| inches.0 * POINTS_PER_INCH)
    }
}
