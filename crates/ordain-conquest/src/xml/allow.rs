//! Reads `<!-- allow(code) -->` comments, which silence a warning but keep the file valid for other
//! tools.

use ordain::Diagnostic;
use ordain_report::quoted;
use roxmltree::{Document, Node};

use crate::findings::Findings;

const WARNINGS: [&str; 11] = [
    "ambiguous-name",
    "cycle",
    "dead-end",
    "ignored",
    "never-holds",
    "one-way",
    "overlap",
    "redundant",
    "similar-name",
    "unknown-tag",
    "unreachable",
];

pub fn gather(document: &Document, findings: &mut Findings) {
    let mut allowances = Vec::new();
    for parent in document.descendants().filter(Node::has_children) {
        // A comment applies to the element that ends on its line, `on_this_line`. If there is none,
        // its codes stay in `waiting` and apply to the next element.
        let (mut on_this_line, mut waiting) = (None::<Node>, Vec::new());
        for node in parent.children() {
            if node.is_element() {
                allowances.extend(waiting.drain(..).map(|code| (code, node.range())));
                on_this_line = Some(node);
            } else if node.is_comment() {
                let codes = codes(node, findings);
                match on_this_line {
                    Some(last) => allowances.extend(codes.iter().map(|&code| (code, last.range()))),
                    None => waiting.extend(codes),
                }
            } else if node.text().is_some_and(|text| text.contains('\n')) {
                on_this_line = None;
            }
        }
    }
    findings.allow(allowances);
}

fn codes<'a>(comment: Node<'a, '_>, findings: &mut Findings) -> Vec<&'a str> {
    let list = comment.text().and_then(|text| text.trim().strip_prefix("allow(")?.split_once(')'));
    let codes: Vec<_> = list.iter().flat_map(|(list, _)| list.split(',')).map(str::trim).collect();
    for code in codes.iter().filter(|code| !WARNINGS.contains(code)) {
        let message = format!("there is no warning called {}", quoted(code));
        let warning = Diagnostic::warning("unknown-warning", message);
        findings.add_with(&comment.range(), warning, |it| it.with_nearest(code, WARNINGS));
    }
    codes
}
