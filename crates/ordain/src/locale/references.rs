//! Checks references between messages and terms for missing targets and cycles, once the files of
//! all packages have been read.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::catalog::{Address, Catalog, Catalogs, Pattern};
use super::parse::MOST_REPORTED;
use crate::Diagnostic;

pub fn check(catalogs: &Catalogs, diagnostics: &mut Vec<Diagnostic>) {
    let patterns = catalogs.0.values().flat_map(|catalog| {
        catalog.entries.values().flat_map(|entry| entry.values()).map(move |it| (catalog, it))
    });
    // A pattern with no references cannot be part of a cycle.
    let users: Vec<_> = patterns.filter(|(_, pattern)| !pattern.references.is_empty()).collect();
    let mut graph = DiGraph::<(), _>::new();
    let nodes: foldhash::HashMap<*const Pattern, NodeIndex> =
        users.iter().map(|&(_, pattern)| (pattern as _, graph.add_node(()))).collect();
    let mut found = Vec::new();
    for (catalog, pattern) in users {
        for (address, bytes) in &pattern.references {
            if let Some((_, used)) = catalogs.resolve(catalog, address) {
                if let Some(&used) = nodes.get(&(used as _)) {
                    graph.add_edge(nodes[&(pattern as _)], used, (&pattern.source, address, bytes));
                }
            } else if found.len() < MOST_REPORTED && !is_optional(catalogs, catalog, address) {
                found.push(unknown(catalog, address).at(&pattern.source, bytes.clone()));
            }
        }
    }
    let mut components = vec![0; graph.node_count()];
    for (component, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|member| components[member.index()] = component);
    }
    let cyclic = graph
        .raw_edges()
        .iter()
        .filter(|edge| components[edge.source().index()] == components[edge.target().index()]);
    found.extend(cyclic.take(MOST_REPORTED).map(|edge| {
        let (source, address, bytes) = edge.weight;
        Diagnostic::error("bad-locale", format!("`{address}` leads back to this message"))
            .at(source, bytes.clone())
            .with_hint(
                "a message cannot use itself, even through others or in place of one it replaces",
            )
    }));
    diagnostics.extend(found);
}

/// Returns whether `address` is an attribute of an existing term. Such an attribute may be missing,
/// as it can only be used in a selector, which then takes the default variant.
fn is_optional(catalogs: &Catalogs, from: &Catalog, address: &Address) -> bool {
    let term = Address { name: address.name.clone(), attribute: String::new() };
    address.name.starts_with('-') && catalogs.resolve(from, &term).is_some()
}

fn unknown(catalog: &Catalog, address: &Address) -> Diagnostic {
    let Address { name, attribute } = address;
    let error = |message| Diagnostic::error("bad-locale", message);
    match catalog.entries.get(name) {
        Some(_) if attribute.is_empty() => error(format!("`{name}` has only attributes")),
        Some(entry) => error(format!("`{name}` has no attribute `{attribute}`"))
            .with_nearest(attribute, entry.keys().map(String::as_str)),
        None => {
            let what = if name.starts_with('-') { "term" } else { "message" };
            error(format!("there is no {what} `{name}` in `{}`", catalog.language.tag))
                .with_nearest(name, catalog.entries.keys().map(String::as_str))
        }
    }
}
