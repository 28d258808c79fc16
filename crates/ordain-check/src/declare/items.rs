//! Lists the items of each content, from tables and blocks, with the changes that mods make.

use ecow::EcoString;
use ordain_syntax::ast::{self, Decl, ItemChange, Name};

use super::Declarer;
use crate::names::homes;
use crate::{Content, Field, KindId, Map, Purpose, Type};

/// The blocks that say what the items of one content are and do.
pub struct ItemBlocks<'a> {
    pub kind: KindId,
    pub written: &'a ast::Kind,
    /// For each item, its blocks in load order.
    pub by_item: Vec<Vec<&'a ast::Item>>,
}

impl<'a> ItemBlocks<'a> {
    /// The blocks of an item from its last `override` on.
    pub fn in_force(&self, item: usize) -> &[&'a ast::Item] {
        let blocks = &self.by_item[item];
        &blocks
            [blocks.iter().rposition(|block| block.change == ItemChange::Override).unwrap_or(0)..]
    }
}

impl<'a> Declarer<'a, '_> {
    pub fn declare_items(&mut self, decls: &'a [Decl], kinds: &[(KindId, &'a ast::Kind)]) {
        let contents: Vec<_> =
            kinds.iter().filter(|(_, written)| !written.logic.is_empty()).collect();
        for (kind, _) in &contents {
            self.symbols.schema_mut()[*kind].content = Some(Box::default());
        }
        let mut blocks = Map::<_, Vec<_>>::default();
        for decl in decls {
            if let Decl::Item(item) = decl
                && let Some(kind) = self.content_named(&item.content)
            {
                blocks.entry((kind, self.symbols.package)).or_default().push(item);
            }
        }
        for &(kind, written) in contents {
            let mut all = ItemBlocks { kind, written, by_item: Vec::new() };
            let mut content = Content::default();
            content.items.name = written.name.text.clone();
            let fields: Vec<_> =
                written.fields.iter().map(|field| field.name.text.as_str()).collect();
            for package in 0..self.symbols.packages.len().max(1) {
                self.symbols.package = package;
                let inherited = all.by_item.len() as u32;
                for text in self.tables.item_names(package, &written.name.text, &fields) {
                    self.add_item(&mut content, &mut all, &Name { text, span: written.name.span });
                }
                let mut own = blocks.remove(&(kind, package)).unwrap_or_default();
                // A package may change its own items in any file.
                own.sort_by_key(|block| block.change != ItemChange::Declare);
                own.into_iter()
                    .for_each(|block| self.apply_block(&mut content, &mut all, block, inherited));
            }
            self.note_renamings(&mut content, &all);
            self.symbols.schema_mut()[kind].content = Some(content.into());
            self.out.contents.push(all);
        }
    }

    fn content_named(&mut self, name: &Name) -> Option<KindId> {
        self.symbols.enter_package(name.span);
        let kind = self.symbols.declared_kind(self.session, &name.text, name.span)?;
        if !self.symbols.schema.is_content(kind) {
            let message = format!("`{}` is a kind, and only content has items", name.text);
            self.session.error(name.span, "bad-declaration", message).hint(format!(
                "declare it as `content {}`, or `spawn` the entity in `setup`",
                name.text
            ));
            return None;
        }
        Some(kind)
    }

    /// Returns the index of the item of this name, which is added if it is new.
    fn add_item(&mut self, content: &mut Content, all: &mut ItemBlocks, name: &Name) -> u32 {
        let (items, next) = (&mut content.items, all.by_item.len() as u32);
        self.symbols.note_home(homes::items_of(&items.name), name, false);
        let item = *items.by_name.entry(name.text.clone()).or_insert(next);
        if item == next {
            items.members.push(name.text.clone());
            all.by_item.push(Vec::new());
            if self.symbols.package != self.symbols.package_at(all.written.name.span) {
                items
                    .added_by
                    .insert(item, self.symbols.packages[self.symbols.package].name.clone());
            }
        }
        item
    }

    /// `inherited` is the number of items that earlier packages have.
    fn apply_block(
        &mut self,
        content: &mut Content,
        all: &mut ItemBlocks<'a>,
        block: &'a ast::Item,
        inherited: u32,
    ) {
        let name = &block.name;
        let item = if block.change == ItemChange::Declare {
            let item = self.add_item(content, all, name);
            if let Some(first) = all.by_item[item as usize].first() {
                return self.symbols.declared_twice(self.session, name, first.name.span);
            } else if item < inherited {
                let message = format!("an earlier package already has the item `{}`", name.text);
                self.session
                    .error(name.span, "duplicate-name", message)
                    .hint("write `extend` or `override` before it");
            } else if name.text.trim() != name.text || name.text.is_empty() {
                self.session.error(
                    name.span,
                    "bad-declaration",
                    "the name of an item is not empty, and has no space at either end",
                );
            }
            item
        } else {
            let Some(item) =
                self.symbols.item_named(self.session, &content.items, &name.text, name.span)
            else {
                return;
            };
            item
        };
        match block.change {
            ItemChange::Disable => _ = content.disabled.insert(item),
            ItemChange::Override => {
                content.disabled.remove(&item);
                content.replaced_by.insert(item, self.symbols.package);
            }
            ItemChange::Declare | ItemChange::Extend => {}
        }
        all.by_item[item as usize].push(block);
    }

    fn note_renamings(&mut self, content: &mut Content, all: &ItemBlocks) {
        for (item, blocks) in (0..).zip(&all.by_item) {
            for earlier in blocks.iter().flat_map(|block| &block.was) {
                let heir =
                    *content.items.by_earlier_name.entry(earlier.text.clone()).or_insert(item);
                if heir != item {
                    let message = format!(
                        "`{}` also says that it was `{}`",
                        content.items.members[heir as usize], earlier.text
                    );
                    self.session
                        .error(earlier.span, "duplicate-name", message)
                        .hint("keep one `was`, and tell the entities apart in a `migrate`");
                }
            }
        }
    }

    /// Gives some content its key, `name`, unless that is written out.
    pub fn add_name_field(&mut self, kind: KindId, written: &ast::Kind) {
        if written.fields.iter().all(|field| field.name.text != "name") {
            let schema = self.symbols.schema_mut();
            let name = schema.add_field(Field::new(
                EcoString::from("name"),
                kind,
                Type::Text,
                Purpose::Declared,
            ));
            schema[kind].key = vec![name];
        }
    }

    /// Reports the fields of some content that only an entity which can change may have.
    pub fn refuse_changing_fields(&mut self, kind: KindId, written: &ast::Kind) {
        let schema = self.symbols.schema.clone();
        for own in &written.fields {
            let Some(id) = schema[kind].written_field(&own.name.text) else { continue };
            let (message, hint) = match &schema[id] {
                _ if (own.name.text == "name") != (schema[kind].key == [id])
                    || (own.name.text == "name" && schema[id].ty != Type::Text) =>
                {
                    ("the key of every item is `name`", "write `name: key`, or leave it out")
                }
                _ if own.is_stat || own.is_held => {
                    ("an item has no modifiers of its own", "make it a plain field")
                }
                field if field.bounds != [None; 2] => {
                    ("the range of an item's field is fixed", "use numbers and constants")
                }
                field if field.ty.held_kind().is_some_and(|target| !schema.is_content(target)) => (
                    "an item can link only to other items, as it is the same in every world",
                    "put the link in the other kind",
                ),
                _ => continue,
            };
            self.session.error(own.name.span, "bad-declaration", message).hint(hint);
        }
    }

    /// Resolves the kind that a modifier, an event or a reaction is about. It cannot be content.
    pub fn changing_kind(&mut self, name: &Name) -> Option<KindId> {
        let kind = self.symbols.declared_kind(self.session, &name.text, name.span)?;
        if self.symbols.schema.is_content(kind) {
            self.session
                .error(
                    name.span,
                    "bad-declaration",
                    format!("`{}` is content, and nothing happens to its items", name.text),
                )
                .hint("name the kind that holds them");
            return None;
        }
        Some(kind)
    }
}
