//! What the kits share. Internal to Ordain: use `ordain-conquest`, `ordain-fleet` or `ordain-globe`.

mod findings;
mod json;
mod threads;

pub use findings::Findings;
pub use json::{bad_json, json_reason};
pub use ordain_simd::FloatMode;
pub use ordain_syntax::{LONE_CR_HINT, pasted_hint, with_large_stack};
pub use threads::Threads;
