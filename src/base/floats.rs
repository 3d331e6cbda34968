//! Comparisons for innermost loops. Unlike `f64::max` and `f64::min`, which allow for what is not a
//! number, each is one instruction.

#[inline]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
