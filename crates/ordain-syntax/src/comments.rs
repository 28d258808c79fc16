//! Finds the comment that describes a declaration.

use std::ops::Range;

/// Returns the comments of the declaration at `item`: those directly above it, if it starts its
/// line, and the one after it on its last line. `# allow(…)` is no description.
pub fn comment_of(text: &str, item: Range<usize>) -> String {
    let (before, after) = (&text[..item.start], &text[item.end..]);
    let (above, indent) = before.split_at(before.rfind(['\n', '\r']).map_or(0, |end| end + 1));
    let above = above.lines().rev().map(|line| line.trim_start_matches('\u{feff}').trim());
    let mut lines: Vec<_> = above.take_while(|line| line.starts_with('#')).collect();
    lines.retain(|_| indent.trim().is_empty());
    lines.reverse();
    lines.extend(after.lines().next().map(|rest| rest.trim_start_matches([' ', '\t', ',', ';'])));
    let comments = lines.into_iter().filter_map(|line| Some(line.strip_prefix('#')?.trim()));
    let comments: Vec<_> = comments.filter(|comment| !comment.starts_with("allow(")).collect();
    comments.join("\n")
}
