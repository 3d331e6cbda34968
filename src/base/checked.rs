//! Settings that are checked as they are read, so that an error points at the value.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::base::units::Time;

macro_rules! checked {
    ($name:ident($inner:ty), $valid:expr, $wanted:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, JsonSchema)]
        #[schemars(inline)]
        pub(crate) struct $name(pub(crate) $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (value, valid): ($inner, fn($inner) -> bool) =
                    (Deserialize::deserialize(deserializer)?, $valid);
                if valid(value) {
                    Ok(Self(value))
                } else {
                    Err(de::Error::custom(concat!("this must be ", $wanted)))
                }
            }
        }
    };
}

checked!(Positive(f64), |x| x.is_finite() && x > 0.0, "a finite number above 0");
checked!(NonNegative(f64), |x| x.is_finite() && x >= 0.0, "a finite number, 0 or more");
checked!(Share(f64), |x| (0.0..=1.0).contains(&x), "between 0 and 1");
checked!(Count(usize), |x| (1..=1_000_000_000).contains(&x), "a whole number from 1 to a billion");
checked!(Period(Time), |x| x > Time::ZERO, "longer than 0");
checked!(
    Window(usize),
    |x| (1..=crate::learning::predictors::LONGEST_WINDOW).contains(&x),
    "a whole number from 1 to 64"
);
checked!(
    Lookahead(usize),
    |x| (1..=crate::learning::predictors::LONGEST_LOOKAHEAD).contains(&x),
    "a whole number from 1 to 24"
);
checked!(Bits(usize), |x| (1..=16).contains(&x), "a whole number from 1 to 16");
checked!(Small(usize), |x| (1..=10_000).contains(&x), "a whole number from 1 to 10,000");
checked!(Folds(usize), |x| x >= 2, "a whole number, 2 or more");
checked!(AtLeastOne(f64), |x| (1.0..=1e9).contains(&x), "from 1 to a billion");
checked!(Variation(f64), |x| (0.0..=10.0).contains(&x), "a coefficient of variation from 0 to 10");
checked!(Inches(f64), |x| (1.0..=40.0).contains(&x), "from 1 to 40 inches");
checked!(FontSize(f64), |x| (6.0..=14.0).contains(&x), "from 6 to 14 points");
