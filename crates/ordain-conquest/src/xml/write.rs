//! Writes the XML of a map.

use crate::model::{Group, Model, Territory};

/// Returns whether `c` can stand in a name or a comment of an XML file.
pub fn is_writable(c: char) -> bool {
    c == '\t' || (c >= ' ' && !matches!(c, '\u{fffe}' | '\u{ffff}'))
}

/// Returns the XML of a model that was read from a `.map` file, and so has only plain borders and
/// continents.
pub fn listed(model: &Model, title: &str) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for remark in model.remarks.iter().flatten() {
        let mut text = remark.replace(|c| !is_writable(c), " ");
        // A comment cannot hold `--`.
        while text.contains("--") {
            text = text.replace("--", "-");
        }
        xml += &format!("<!-- {text} -->\n");
    }
    xml += &format!("<map>\n  {}\n", element("title", title));
    xml.extend(model.groups.iter().map(|group| continent(model, group)));
    xml.extend(model.territories.iter().map(|it| territory(model, it)));
    xml + "</map>\n"
}

/// Returns decoded XML without a declaration of the encoding that it had, which may no longer hold.
pub fn recoded(xml: &str) -> &str {
    let declared = super::declared_encoding(xml.as_bytes());
    let other = declared.filter(|label| !label.eq_ignore_ascii_case("utf-8"));
    other.and_then(|_| xml.split_once("?>")).map_or(xml, |(_, rest)| rest.trim_start())
}

fn continent(model: &Model, group: &Group) -> String {
    let parts = group.components.iter().map(|it| element("territory", model.name_of(it.part)));
    let head = [element("name", &group.name), element("bonus", &group.full_bonus().to_string())];
    block(1, "continent", head.into_iter().chain([inner("components", parts)]))
}

fn territory(model: &Model, territory: &Territory) -> String {
    let borders =
        territory.borders.iter().map(|it| element("border", &model.territories[it.to].name));
    let coordinates = territory.large.map(|[x, y]| {
        let tags = [("smallx", x), ("smally", y), ("largex", x), ("largey", y)];
        inner("coordinates", tags.into_iter().map(|(tag, at)| element(tag, &at.to_string())))
    });
    let head = [element("name", &territory.name), inner("borders", borders)];
    block(1, "territory", head.into_iter().chain(coordinates))
}

/// Returns an element with each child on a line of its own, indented to `depth`.
fn block(depth: usize, tag: &str, children: impl Iterator<Item = String>) -> String {
    let indent = "  ".repeat(depth);
    let lines: String = children.map(|child| format!("{indent}  {child}\n")).collect();
    format!("{indent}<{tag}>\n{lines}{indent}</{tag}>\n")
}

fn inner(tag: &str, children: impl Iterator<Item = String>) -> String {
    block(2, tag, children).trim().into()
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", maud::html!((text.replace(|c| !is_writable(c), " "))).0)
}
