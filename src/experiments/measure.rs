//! What is measured of each run.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Measure {
    #[serde(alias = "makespan-s")]
    Makespan,
    Failures,
    #[serde(alias = "lost-work-s")]
    LostWork,
    /// Machine time that was lost, cancelled or spent on checkpoints.
    #[serde(alias = "wasted-time-s")]
    WastedTime,
    /// Makespan over its lower bound.
    BoundRatio,
    #[serde(alias = "flow-mean-s")]
    FlowMean,
    #[serde(alias = "flow-median-s")]
    FlowMedian,
    #[serde(alias = "flow-p95-s")]
    FlowP95,
    Slowdown,
    Utilisation,
}

impl Measure {
    pub(crate) const ALL: [Self; 10] = [
        Self::Makespan,
        Self::Failures,
        Self::LostWork,
        Self::WastedTime,
        Self::BoundRatio,
        Self::FlowMean,
        Self::FlowMedian,
        Self::FlowP95,
        Self::Slowdown,
        Self::Utilisation,
    ];

    /// Its name in result files, and its title.
    pub(crate) fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Makespan => ("makespan_s", "Makespan"),
            Self::Failures => ("failures", "Failures"),
            Self::LostWork => ("lost_work_s", "Lost work"),
            Self::WastedTime => ("wasted_time_s", "Wasted machine time"),
            Self::BoundRatio => ("bound_ratio", "Makespan / lower bound"),
            Self::FlowMean => ("flow_mean_s", "Mean flow time"),
            Self::FlowMedian => ("flow_median_s", "Median flow time"),
            Self::FlowP95 => ("flow_p95_s", "95th percentile of flow time"),
            Self::Slowdown => ("slowdown", "Mean slowdown"),
            Self::Utilisation => ("utilisation", "Utilisation"),
        }
    }

    /// Those of which less is better, and which are compared with the baseline.
    pub(crate) fn compared() -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(|measure| !matches!(measure, Self::BoundRatio | Self::Utilisation))
    }

    /// Ratios of these are taken of sums, and of the others as geometric means.
    pub(crate) fn is_often_zero(self) -> bool {
        matches!(self, Self::Failures | Self::LostWork | Self::WastedTime)
    }

    /// Its name in a scenario, and in the names of figures.
    pub(crate) fn stem(self) -> String {
        self.names().0.trim_end_matches("_s").replace('_', "-")
    }

    pub(crate) fn is_time(self) -> bool {
        self.names().0.ends_with("_s")
    }
}
