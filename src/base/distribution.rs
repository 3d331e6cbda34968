//! Distributions of speeds, work and sizes, as scenarios write them.

use std::fmt;
use std::marker::PhantomData;

use rand::RngExt;
use rand_distr::{Distribution as _, Exp1, StandardNormal};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::checked::{NonNegative, Positive, Share};
use crate::base::rng::Stream;
use crate::base::units::Time;

/// A kind of amount that can be drawn.
pub(crate) trait Amount: Copy {
    fn value(self) -> f64;
}

impl Amount for Time {
    fn value(self) -> f64 {
        self.as_f64()
    }
}

impl Amount for Positive {
    fn value(self) -> f64 {
        self.0
    }
}

impl Amount for NonNegative {
    fn value(self) -> f64 {
        self.0
    }
}

/// One value for all, or a table that names a distribution.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Distribution<T> {
    Fixed(T),
    Drawn(Shape<T>),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(
    rename_all = "lowercase",
    deny_unknown_fields,
    bound(deserialize = "T: Amount + Deserialize<'de>")
)]
pub(crate) enum Shape<T> {
    /// Between a lowest and a highest value.
    Uniform(Vec<T>),
    #[serde(alias = "log-normal", alias = "log_normal")]
    Lognormal {
        median: T,
        sigma: NonNegative,
    },
    Weibull {
        scale: T,
        shape: Positive,
    },
    /// From `long` with the chance `long_share`, else from `short`.
    Mix {
        short: Box<Distribution<T>>,
        long: Box<Distribution<T>>,
        long_share: Share,
    },
}

impl<T: Amount> Distribution<T> {
    pub(crate) fn draw(&self, stream: &mut Stream) -> f64 {
        match self {
            Self::Fixed(amount) => amount.value(),
            Self::Drawn(Shape::Uniform(ends)) => {
                ends[0].value() + (ends[1].value() - ends[0].value()) * stream.random::<f64>()
            }
            Self::Drawn(Shape::Lognormal { median, sigma }) => {
                median.value() * lognormal_factor(sigma.0, stream)
            }
            Self::Drawn(Shape::Weibull { scale, shape }) => {
                scale.value() * libm::pow(Exp1.sample(stream), 1.0 / shape.0)
            }
            Self::Drawn(Shape::Mix { short, long, long_share }) => {
                if stream.random_bool(long_share.0) { long } else { short }.draw(stream)
            }
        }
    }
}

/// A factor with median 1 whose logarithm has the deviation `sigma`.
pub(crate) fn lognormal_factor(sigma: f64, stream: &mut Stream) -> f64 {
    let normal: f64 = StandardNormal.sample(stream);
    libm::exp(sigma * normal)
}

// Written out because `untagged` would swallow the cause and the place of an error.
impl<'de, T: Amount + Deserialize<'de>> Deserialize<'de> for Distribution<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DistributionVisitor(PhantomData))
    }
}

struct DistributionVisitor<T>(PhantomData<T>);

impl<'de, T: Amount + Deserialize<'de>> de::Visitor<'de> for DistributionVisitor<T> {
    type Value = Distribution<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, or a distribution such as { uniform = [1, 2] }")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        T::deserialize(text.into_deserializer()).map(Distribution::Fixed)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        T::deserialize(number.into_deserializer()).map(Distribution::Fixed)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        match only_entry::<Shape<T>, A>(map)? {
            Shape::Uniform(ends) if ends.len() != 2 || ends[0].value() > ends[1].value() => {
                Err(de::Error::custom("`uniform` takes two values, the lower one first"))
            }
            shape => Ok(Distribution::Drawn(shape)),
        }
    }
}

/// Reads a table whose one key names a variant.
fn only_entry<'de, T: Deserialize<'de>, A: de::MapAccess<'de>>(mut map: A) -> Result<T, A::Error> {
    let value = T::deserialize(MapAccessDeserializer::new(&mut map))?;
    match map.next_key::<String>()? {
        Some(extra) => Err(de::Error::custom(format!(
            "this table takes one key, so `{extra}` is one too many"
        ))),
        None => Ok(value),
    }
}
