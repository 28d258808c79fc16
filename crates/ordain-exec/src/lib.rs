//! Runs checked rules on a state. Internal to Ordain: use the `ordain` crate.
//!
//! Each module uses only those after it in this list, which `tests/layers.rs` holds:
//!
//! | Module | Job |
//! |---|---|
//! | `formula` | Expressions from the host |
//! | `runtime` | Ticks, control flow, events, reactions and faults |
//! | `ops` | The operators over many rows: scan, filter, aggregate, sort and store |
//! | `physical` | The plan that is run, and every choice between operators |
//! | `vector` | Compiles expressions and passes for batches of rows, and runs them |
//! | `interp` | The row evaluator, which defines what an expression means |
//! | `logical` | Statements and scopes, with what they read, write and cost |
//! | `frame` | Sets of rows, with their variables |
//! | `settings` | Options and threads |
//! | `value` | Values as the host sees them |

mod formula;
mod frame;
mod interp;
mod logical;
mod ops;
mod physical;
mod runtime;
mod settings;
mod value;
mod vector;

pub use formula::{Evaluation, Formula, Keys, Numeric};
pub use interp::{Budget, Explanation, Library, Role, StatLine, Term, Tooltip, TooltipLine};
pub use physical::{PlanNode, Routine};
pub use runtime::{
    ActionCost, Derivation, Engine, Failure, Fault, HostChange, HostFunction, Offer, Phase, Phrase,
    Session, SessionCheckpoint, Setting, Taken, Translator, Watch, Watched, Write,
    outlives_condition,
};
pub use settings::{Options, Pool};
pub use value::{Entity, Input, Message, Object, Unknown, Value};

/// A hash map for look-ups only: nothing may depend on its iteration order.
type Map<K, V> = foldhash::HashMap<K, V>;

/// Expands to a `match` with a copy of `$body` for each listed variant, in which the constant
/// `$name` is that variant. No copy tests the variant at run time. Other variants take the `else`.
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
