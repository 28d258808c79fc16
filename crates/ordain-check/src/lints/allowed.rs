//! Tracks which warnings `# allow(code)` comments silence, and where.

use ordain_syntax::ast::Allow;
use ordain_syntax::{Reporter, Span};

use super::CODES;
use crate::Map;

/// Maps each warning code to the spans where `# allow(code)` silences it. The spans are sorted and
/// do not overlap.
pub struct Allowed(Map<&'static str, Vec<Span>>);

impl Allowed {
    pub fn new(mut allows: Vec<Allow>, reporter: &mut Reporter) -> Self {
        allows.sort_by_key(|allow| allow.covers);
        let mut allowed = Map::<_, Vec<Span>>::default();
        for Allow { code, covers } in allows {
            let Some(known) = CODES.into_iter().find(|known| code.text == *known) else {
                reporter
                    .warning(
                        code.span,
                        "unknown-warning",
                        format!("there is no warning `{}` to allow", code.text),
                    )
                    .nearest(&code.text, CODES)
                    .hint(format!("the warnings that can be allowed are {}", CODES.join(", ")));
                continue;
            };
            let spans = allowed.entry(known).or_default();
            match spans.last_mut() {
                Some(last) if last.file == covers.file && last.end >= covers.start => {
                    last.end = last.end.max(covers.end);
                }
                _ => spans.push(covers),
            }
        }
        Self(allowed)
    }

    pub fn covers(&self, code: &str, span: Span) -> bool {
        let spans = self.0.get(code).map_or(&[][..], Vec::as_slice);
        let before = spans
            .partition_point(|allowed| (allowed.file, allowed.start) <= (span.file, span.start));
        spans[..before]
            .last()
            .is_some_and(|allowed| allowed.file == span.file && span.start < allowed.end)
    }
}
