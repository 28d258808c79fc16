//! What values are and what every operator and built-in function means, each defined once for the
//! checker, both evaluators and the manual. Internal to Ordain: use the `ordain` crate.

mod cause;
mod datum;
pub mod decimal;
pub mod lanes;
mod meter;
mod number;
mod precision;
pub mod random;
mod reduce;
mod sum;
pub mod table;
pub mod tolerance;
mod vector;

pub use cause::{Cause, Limit};
pub use datum::{Datum, NONE, Object};
pub use meter::Meter;
pub use number::{
    Arith, Compare, display_number, format_number, whole_remainder, whole_remainder_by,
};
pub use precision::{Cleanup, MOST_PLACES, NumericConstraint, WHOLE_LIMIT, round_whole};
pub use reduce::{Reducer, average};
pub use sum::{BLOCK, Sum};
pub use table::{Body, Builtin, Fold, Math, Shape};
pub use vector::Vector;
