//! Runs checked rules on a state. Internal to Ordain: use the `ordain` crate.
//!
//! `plan` prepares the typed tree, and `run` gives statements their meaning over a `frame` of rows.
//! It gets values from `row`, the definition, or from `batch`, which gives the same bits faster.

mod batch;
mod budget;
mod candidates;
mod engine;
mod explanation;
mod faults;
mod formula;
mod frame;
mod mixed;
mod options;
mod plan;
mod pool;
mod row;
mod run;
#[cfg(feature = "serde")]
mod serial;
mod session;
mod stat;
mod value;
mod vector;

pub use budget::Budget;
pub use engine::{Engine, HostFunction};
pub use explanation::{Explanation, Role};
pub use faults::Fault;
pub use formula::{Evaluation, Formula, Input, Keys, Numeric, Object, Setting, Unknown};
pub use options::Options;
pub use plan::Routine;
pub use pool::Pool;
pub use run::{Failure, Phase, Translator, Watch, Watched, Write, outlives_condition};
pub use session::Session;
pub use stat::{StatLine, Term};
pub use value::{Entity, Message, Value};

/// For looking up only: nothing may depend on its order.
type Map<K, V> = foldhash::HashMap<K, V>;

/// Matches a value against variants, and gives `$body` each as the constant `$name`, so that it is
/// compiled once for each with no test left inside. Any other variant takes the `else`.
macro_rules! specialise {
    ($value:ident in $ty:ident::{$($variant:ident),+} as $name:ident => $body:expr $(, else $other:expr)?) => {
        match $value {
            $($ty::$variant => {
                const $name: $ty = $ty::$variant;
                $body
            })+
            $(_ => $other,)?
        }
    };
}

use specialise;
