//! Formatting.

use lsp_types::{DocumentFormattingParams, TextEdit};

use super::{Answer, Query};
use crate::text::common_ends;

/// Returns the edit that formats the document, or `None` if it has syntax errors, which the editor
/// already shows.
pub(super) fn answer(query: &Query, _: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
    let Ok(new) = ordain_syntax::format(query.source()) else { return Ok(None) };
    let old = query.source().text();
    if old == new {
        return Ok(Some(Vec::new()));
    }
    // An LSP position cannot lie between CR and LF, so widen an edit that would split them.
    let splits = |at: usize| old[..at].ends_with('\r') && old[at..].starts_with('\n');
    let (mut head, mut tail) = common_ends(old, &new);
    head -= usize::from(splits(head));
    tail -= usize::from(splits(old.len() - tail));
    Ok(Some(vec![query.lines().edit(head..old.len() - tail, &new[head..new.len() - tail])]))
}
