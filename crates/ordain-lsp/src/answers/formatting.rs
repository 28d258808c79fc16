//! Formatting.

use serde_json::{Value, json};

use super::{Answer, Query};
use crate::text::common_ends;

/// Text with syntax errors is left alone, as they are shown already.
pub(super) fn answer(query: &Query) -> Answer {
    let Ok(new) = ordain_syntax::format(query.source()) else { return Ok(Value::Null) };
    let old = query.source().text();
    if old == new {
        return Ok(json!([]));
    }
    // No position lies between the two halves of a line ending.
    let splits = |at: usize| old[..at].ends_with('\r') && old[at..].starts_with('\n');
    let (mut head, mut tail) = common_ends(old, &new);
    head -= usize::from(splits(head));
    tail -= usize::from(splits(old.len() - tail));
    Ok(json!([query.lines().edit(head..old.len() - tail, &new[head..new.len() - tail])]))
}
