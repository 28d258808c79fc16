//! Coding rules that the compiler cannot enforce, checked on the sources of every crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{ExprMatch, ImplItemFn, Item, ItemFn, ItemImpl, Pat, TraitItemFn, UseRename};

/// A match over one of these enums must name every variant, so that the compiler lists what a new
/// statement, type or column needs.
const CLOSED_ENUMS: [(&str, &[&str]); 9] = [
    ("ordain-syntax/src/ast.rs", &["Decl", "StmtKind", "TypeKind"]),
    ("ordain-check/src/tree/mod.rs", &["Source"]),
    ("ordain-check/src/tree/stmts.rs", &["StmtKind", "Command"]),
    ("ordain-check/src/types.rs", &["Type", "Repr", "StorageClass"]),
    ("ordain-world/src/column.rs", &["Column"]),
    ("ordain-world/src/save/read.rs", &["Values"]),
    ("ordain-exec/src/logical/mod.rs", &["Action", "Source"]),
    ("ordain-exec/src/physical/plan.rs", &["Op", "Source"]),
    ("ordain-exec/src/frame/vector.rs", &["Vector"]),
];

/// Pairs of an enum's name and a variant's name. The variant tells apart enums that share a name.
type Variants = BTreeSet<(String, String)>;

fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn parse(path: &Path) -> syn::File {
    let code = fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
    syn::parse_file(&code).unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}

fn sources_under(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| sources_under(&entry.unwrap().path())).collect();
    }
    if path.extension().is_some_and(|it| it == "rs") { vec![path.into()] } else { Vec::new() }
}

fn closed_variants() -> Variants {
    let mut variants = Variants::new();
    for (path, names) in CLOSED_ENUMS {
        let file = parse(&crates().join(path));
        for name in names {
            let found = file.items.iter().find_map(|item| match item {
                Item::Enum(item) if item.ident == name => Some(&item.variants),
                _ => None,
            });
            let found = found.unwrap_or_else(|| panic!("{path} has no enum `{name}`"));
            variants.extend(found.iter().map(|it| (name.to_string(), it.ident.to_string())));
        }
    }
    variants
}

/// A map from each alias that a file's `use … as …` introduces to the original name.
#[derive(Default)]
struct Aliases(BTreeMap<String, String>);

impl Visit<'_> for Aliases {
    fn visit_use_rename(&mut self, rename: &UseRename) {
        self.0.insert(rename.rename.to_string(), rename.ident.to_string());
    }
}

struct Finder<'a> {
    variants: &'a Variants,
    /// The file's aliases, and `Self` inside an `impl`.
    aliases: Aliases,
    function: String,
    found: Vec<String>,
}

impl Finder<'_> {
    /// Returns the name of the closed enum whose variant a pattern matches, even inside `Some`.
    fn closed_enum(&self, pattern: &Pat) -> Option<String> {
        let path = match pattern {
            Pat::Or(or) => return or.cases.iter().find_map(|case| self.closed_enum(case)),
            Pat::Guard(guarded) => return self.closed_enum(&guarded.pat),
            Pat::Paren(inner) => return self.closed_enum(&inner.pat),
            Pat::Reference(inner) => return self.closed_enum(&inner.pat),
            Pat::Ident(binding) => return self.closed_enum(&binding.subpat.as_ref()?.1),
            Pat::TupleStruct(some) if some.path.is_ident("Some") => {
                return self.closed_enum(some.elems.first()?);
            }
            Pat::TupleStruct(variant) => &variant.path,
            Pat::Struct(variant) => &variant.path,
            Pat::Path(variant) => &variant.path,
            _ => return None,
        };
        let mut names = path.segments.iter().rev().map(|segment| segment.ident.to_string());
        let (variant, written) = (names.next()?, names.next()?);
        let name = self.aliases.0.get(&written).unwrap_or(&written);
        self.variants.contains(&(name.clone(), variant)).then(|| name.clone())
    }

    fn in_function(&mut self, name: &syn::Ident, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.function, name.to_string());
        visit(self);
        self.function = outer;
    }
}

/// Returns whether a pattern matches every variant. A guarded pattern does not count, as the
/// compiler ignores it when checking exhaustiveness.
fn is_catch_all(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) => true,
        Pat::Ident(binding) => match &binding.subpat {
            Some((_, inner)) => is_catch_all(inner),
            // `syn` parses `None` as a binding, so a capitalized name is taken for a variant.
            None => !binding.ident.to_string().starts_with(char::is_uppercase),
        },
        Pat::Or(or) => or.cases.iter().any(is_catch_all),
        Pat::Paren(inner) => is_catch_all(&inner.pat),
        Pat::Reference(inner) => is_catch_all(&inner.pat),
        Pat::TupleStruct(some) => some.path.is_ident("Some") && some.elems.iter().all(is_catch_all),
        _ => false,
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item_impl(&mut self, item: &ItemImpl) {
        let outer = self.aliases.0.remove("Self");
        if let syn::Type::Path(ty) = &*item.self_ty
            && let Some(last) = ty.path.segments.last()
        {
            self.aliases.0.insert("Self".into(), last.ident.to_string());
        }
        visit::visit_item_impl(self, item);
        self.aliases.0.insert("Self".into(), outer.unwrap_or_default());
    }

    fn visit_item_fn(&mut self, item: &ItemFn) {
        self.in_function(&item.sig.ident, |finder| visit::visit_item_fn(finder, item));
    }

    fn visit_impl_item_fn(&mut self, item: &ImplItemFn) {
        self.in_function(&item.sig.ident, |finder| visit::visit_impl_item_fn(finder, item));
    }

    fn visit_trait_item_fn(&mut self, item: &TraitItemFn) {
        self.in_function(&item.sig.ident, |finder| visit::visit_trait_item_fn(finder, item));
    }

    fn visit_expr_match(&mut self, expr: &ExprMatch) {
        if expr.arms.iter().any(|arm| is_catch_all(&arm.pat))
            && let Some(name) = expr.arms.iter().find_map(|arm| self.closed_enum(&arm.pat))
        {
            self.found.push(format!("`{}` has a catch-all arm for `{name}`", self.function));
        }
        visit::visit_expr_match(self, expr);
    }
}

fn catch_alls(file: &syn::File, variants: &Variants) -> Vec<String> {
    let mut aliases = Aliases::default();
    aliases.visit_file(file);
    let mut finder = Finder { variants, aliases, function: String::new(), found: Vec::new() };
    finder.visit_file(file);
    finder.found
}

#[test]
fn matches_over_statements_types_and_columns_name_every_variant() {
    let (variants, mut problems) = (closed_variants(), Vec::new());
    let folders = fs::read_dir(crates()).unwrap().map(|entry| entry.unwrap().path().join("src"));
    let mut sources: Vec<_> = folders.flat_map(|folder| sources_under(&folder)).collect();
    sources.sort();
    assert!(sources.len() > CLOSED_ENUMS.len());
    for path in sources {
        let name = path.strip_prefix(crates()).unwrap().display();
        let found = catch_alls(&parse(&path), &variants);
        problems.extend(found.iter().map(|problem| format!("{name}: {problem}")));
    }
    assert!(problems.is_empty(), "list the variants, or use `if let`:\n{}", problems.join("\n"));
}

#[test]
fn a_catch_all_is_found_only_where_it_hides_a_variant() {
    let variants = closed_variants();
    let found = |arms: &str| {
        let code = format!(
            "use ast::StmtKind as Ast; impl Column {{ fn f() {{ g(|| match x {{ {arms} }}) }} }}"
        );
        catch_alls(&syn::parse_file(&code).unwrap(), &variants)
    };
    for (arms, name) in [
        ("Type::Number => 1, _ => 2", "Type"),
        ("&ast::Decl::Enum { .. } if a => 1, other => 2", "Decl"),
        ("it @ (Self::Word(_) | Self::Bool(_)) => 1, _ => 2", "Column"),
        ("Ast::Destroy => 1, _ => 2", "StmtKind"),
        ("Some(StorageClass::Text) => 1, Some(_) | None => 2", "StorageClass"),
    ] {
        assert_eq!(found(arms), [format!("`f` has a catch-all arm for `{name}`")], "{arms}");
    }
    for arms in [
        "_ if a => 1, Repr::Number => 2, other @ (Repr::Word | Repr::Other) => 3",
        "Some(Repr::Number | Repr::Word | Repr::Other) => 1, None => 2",
        "Op::Pure(_) => 1, _ => 2",
        "(Type::Text, Type::Number) => 1, _ => 2",
    ] {
        assert!(found(arms).is_empty(), "{arms}");
    }
}
