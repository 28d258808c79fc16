//! The schema of a map: which tags and attributes are allowed where.

use ordain::Diagnostic;
use ordain_report::{listed, quoted};

use super::{Element, trimmed};
use crate::findings::Findings;

pub struct Tag {
    name: &'static str,
    attributes: &'static [&'static str],
    /// The tags that are allowed inside this one. If there are none, the tag holds text.
    children: &'static [Tag],
    may_repeat: bool,
}

const fn one(name: &'static str, children: &'static [Tag]) -> Tag {
    Tag { name, attributes: &[], children, may_repeat: false }
}

const fn many(name: &'static str, children: &'static [Tag]) -> Tag {
    Tag { may_repeat: true, ..one(name, children) }
}

const fn text(name: &'static str) -> Tag {
    one(name, &[])
}

const fn item(name: &'static str, attributes: &'static [&'static str]) -> Tag {
    Tag { attributes, ..many(name, &[]) }
}

const CONDITION: Tag = many(
    "condition",
    &[text("id"), text("variable"), text("ownership"), text("minvalue"), text("maxvalue")],
);

const TRANSFORM: Tag = many(
    "transform",
    &[
        text("type"),
        text("applyto"),
        text("inc"),
        text("amount"),
        text("lower"),
        text("upper"),
        text("perc"),
        one("conditions", &[text("formula"), CONDITION]),
    ],
);

const TYPED: &[&str] = &["type", "factor"];

const COMPONENTS: Tag = many(
    "components",
    &[item("territory", TYPED), item("continent", TYPED), item("component", TYPED)],
);

const GOAL: &[Tag] = &[text("name"), COMPONENTS, text("required")];

const CONTINENT: &[Tag] = &[
    text("name"),
    text("bonus"),
    many("bonuses", &[item("bonus", &["required"])]),
    COMPONENTS,
    text("required"),
    many("overrides", &[item("override", &[])]),
];

const TERRITORY: &[Tag] = &[
    text("name"),
    many("borders", &[item("border", &["condition"])]),
    many("bombardments", &[item("bombardment", &[])]),
    one("coordinates", &[text("smallx"), text("smally"), text("largex"), text("largey")]),
    Tag { attributes: &["killer"], ..text("neutral") },
    text("bonus"),
    many("transforms", &[TRANSFORM]),
    TRANSFORM,
];

const TIER: Tag = many("reinforcement", &[text("lower"), text("upper"), text("divisor")]);

const POSITION: Tag = many("position", &[item("territory", &["start"])]);

pub const MAP: Tag = one(
    "map",
    &[
        text("title"),
        // These describe the site's picture of the map, which the kit does not use.
        text("smallwidth"),
        text("smallheight"),
        text("largewidth"),
        text("largeheight"),
        text("minreinforcement"),
        many("reinforcements", &[TIER]),
        Tag { attributes: &["max"], ..one("positions", &[POSITION]) },
        many("transforms", &[TRANSFORM]),
        TRANSFORM,
        many("objective", GOAL),
        many("requirement", GOAL),
        many("continent", CONTINENT),
        many("territory", TERRITORY),
    ],
);

pub fn check(element: Element, tag: &Tag, findings: &mut Findings) {
    // An attribute with a prefix, such as a schema's location, is meant for another tool.
    for attribute in element.0.attributes().filter(|attribute| attribute.namespace().is_none()) {
        let name = attribute.name();
        if !tag.attributes.contains(&name) {
            let message = format!("`<{}>` has no attribute `{name}`, so it is ignored", tag.name);
            let warning = Diagnostic::warning("unknown-tag", message);
            findings.add_with(&attribute.range(), warning, |it| {
                it.with_nearest(name, tag.attributes.to_vec())
            });
        }
    }
    let mut firsts = vec![None; tag.children.len()];
    for child in element.children() {
        let Some(at) = tag.children.iter().position(|known| known.name == child.tag()) else {
            let message =
                format!("`<{}>` has no tag `<{}>`, so it is ignored", tag.name, child.tag());
            let warning = Diagnostic::warning("unknown-tag", message);
            findings.add_with(&child.place(), warning, |it| it.with_hint(advice(child.tag(), tag)));
            continue;
        };
        match firsts[at].replace(child) {
            Some(first) if !tag.children[at].may_repeat => {
                let message = format!("a `<{}>` can have only one `<{}>`", tag.name, child.tag());
                let error = Diagnostic::error("duplicate-tag", message);
                findings.repeated(&child.place(), &first.place(), error);
            }
            _ => check(child, &tag.children[at], findings),
        }
    }
    for node in element.0.children().filter(|node| node.is_text() && !tag.children.is_empty()) {
        if let Some(stray) = node.text().map(str::trim).filter(|text| !text.is_empty()) {
            let message =
                format!("`<{}>` holds only tags, so {} is ignored", tag.name, quoted(stray));
            let place = trimmed(node.document().input_text(), node.range());
            findings.warning(&place, "ignored", message);
        }
    }
}

/// Returns a hint for a tag `name` that is not allowed inside `parent`.
fn advice(name: &str, parent: &Tag) -> String {
    let known = parent.children.iter().map(|known| known.name);
    let wrapper = parent.children.iter().find(|wrapper| {
        wrapper.name.ends_with('s') && wrapper.children.iter().any(|inner| inner.name == name)
    });
    match (wrapper, ordain::hints::nearest(name, known.clone())) {
        (Some(wrapper), _) => format!("it belongs inside `<{}>`", wrapper.name),
        (None, Some(near)) => format!("did you mean `{near}`?"),
        (None, None) if parent.children.is_empty() => "only text can stand here".into(),
        (None, None) => format!("the tags here are {}", listed(known)),
    }
}
