//! The schema as a reference page for modders.

use ordain::schema::{Action, Enum, Event, Field, Function, Kind, Member, Role, Schema};
use ordain::{Entity, Error, Rules, Value, World, printable};
use ordain_report::{Article, Page, Table, Text, grouped};

use super::wording::{self, code, comment, listing, member_anchor, type_anchor, type_link};

struct Reference<'a> {
    schema: &'a Schema,
    /// A world with nothing in it but the items, whose values it gives.
    world: World,
}

pub fn page(schema: &Schema, rules: &Rules) -> Result<String, Error> {
    let reference = Reference { schema, world: World::builder(rules).empty()? };
    let kinds = |is_content| schema.kinds.iter().filter(move |kind| kind.is_content == is_content);
    let articles = |is_content| kinds(is_content).map(|it| reference.kind(it));
    let mut page = Page::new(printable(&schema.name))
        .subtitle(format!("Reference for modders, version {}", printable(&schema.version)))
        .fact("Kinds", grouped(kinds(false).count()))
        .fact("Items", grouped(kinds(true).map(|kind| kind.items.len()).sum::<usize>()))
        .fact("Actions", grouped(schema.actions.len()))
        .fact("Events", grouped(schema.events.len()))
        .chapter("Kinds", articles(false))
        .chapter("Content", articles(true))
        .chapter("Enums", schema.enums.iter().map(|it| reference.enumeration(it)))
        .chapter("Actions", schema.actions.iter().map(|it| reference.action(it)))
        .chapter("Events", schema.events.iter().map(|it| reference.event(it)));
    let game = &schema.name;
    for (title, table) in [
        ("Modifiers", reference.modifiers()),
        ("Globals", fields("Globals", &schema.globals, game)),
        ("Constants", reference.constants()),
        ("Functions", functions("Functions", &schema.functions, game)),
        ("Effects", functions("Effects", &schema.effects, game)),
        ("Packages", reference.packages()),
    ] {
        page = page.chapter(title, [Article::new("", title).table(table)]);
    }
    Ok(page.render())
}

/// Names the mod that declares something, if that is not the package `usual`.
fn origin(package: &str, usual: &str) -> Text {
    if package == usual { Text::default() } else { printable(package).as_ref().into() }
}

fn fields(title: &str, fields: &[Field], package: &str) -> Table {
    let table = Table::new(title, ["name", "type", "range", "default", "added by", "comment"]);
    fields.iter().fold(table, |table, it| {
        let [range, default] = [wording::range(it), wording::default(it)];
        let (name, ty) = (code(&it.name), wording::field_type(it));
        table.text_row(
            None,
            [name, ty, range, default, origin(&it.package, package), comment(&it.comment)],
        )
    })
}

fn functions(title: &str, functions: &[Function], package: &str) -> Table {
    let table = Table::new(title, ["name", "parameters", "result", "added by", "comment"]);
    functions.iter().fold(table, |table, it| {
        let (parameters, result) = (wording::parameters(&it.parameters), wording::result(it));
        let cells = [code(&it.name), parameters, result, origin(&it.package, package)];
        table.text_row(None, cells.into_iter().chain([comment(&it.comment)]))
    })
}

fn subject(on: Option<&str>) -> Text {
    on.map_or("the world".into(), type_link)
}

impl Reference<'_> {
    fn article(&self, name: &str, anchor: &str, about: &str, package: &str) -> Article {
        let added = Some(origin(package, &self.schema.name)).filter(|it| !it.is_empty());
        Article::new(name, anchor).paragraph(comment(about)).paragraph(listing("Added by", added))
    }

    fn kind(&self, kind: &Kind) -> Article {
        let (schema, name) = (self.schema, kind.name.as_str());
        let link = |sort: &str, name: &str, on: &Option<String>| {
            let is_own = on.as_ref() == Some(&kind.name);
            is_own.then(|| Text::default().link(name, &format!("{sort} {name}")))
        };
        let actions = schema.actions.iter().filter_map(|it| link("action", &it.name, &it.on));
        let events = schema.events.iter().filter_map(|it| link("event", &it.name, &it.on));
        let modifiers = schema.modifiers.iter().filter_map(|it| link("modifier", &it.name, &it.on));
        let key = kind.key.iter().filter(|_| !kind.is_content).map(|field| code(field));
        let grid = kind.grid.iter().flat_map(|grid| [code(&grid.x), code(&grid.y)]);
        let callable = if kind.is_content { "Functions" } else { "Stats with parameters" };
        self.article(name, &type_anchor(name), &kind.comment, &kind.package)
            .paragraph(listing("Found by its key:", key))
            .paragraph(listing("Placed on a grid by", grid))
            .paragraph(self.users(name))
            .paragraph(listing("Actions:", actions))
            .paragraph(listing("Events:", events))
            .paragraph(listing("Modifiers:", modifiers))
            .table(fields("Fields", &kind.fields, &kind.package))
            .table(functions(callable, &kind.functions, &kind.package))
            .table(functions("Effects", &kind.effects, &kind.package))
            .table(self.items(kind))
    }

    /// Lists the fields and globals whose type names a kind, some content or an enum.
    fn users(&self, name: &str) -> Text {
        let uses =
            |it: &&Field| wording::target(&it.ty) == Some(name) || it.by.as_deref() == Some(name);
        let fields = self.schema.kinds.iter().flat_map(|kind| {
            let link = |field: &Field| {
                Text::default()
                    .link(format!("{}.{}", kind.name, field.name), &type_anchor(&kind.name))
            };
            kind.fields.iter().filter(uses).map(link)
        });
        let globals = self.schema.globals.iter().filter(uses);
        listing(
            "Used by",
            fields.chain(globals.map(|it| Text::default().link(&it.name, "Globals"))),
        )
    }

    fn items(&self, kind: &Kind) -> Table {
        let is_shown = |it: &&Field| it.role != Role::Derived && !kind.key.contains(&it.name);
        let fields: Vec<_> = kind.fields.iter().filter(is_shown).collect();
        let names = fields.iter().map(|field| field.name.as_str());
        let table =
            Table::new("Items", ["name"].into_iter().chain(names).chain(["added by", "comment"]));
        kind.items.iter().fold(table, |table, item| {
            let handle = self.world.rules().kind(&kind.name).ok();
            let entity = handle.and_then(|it| self.world.find(it, &[item.name.as_str().into()]));
            let values = fields.iter().map(|it| self.item_value(kind, entity, it));
            member_row(table, (&kind.name, &kind.package), item, values)
        })
    }

    fn item_value(&self, kind: &Kind, item: Option<Entity>, field: &Field) -> Text {
        let read = |column: &String| {
            let column = self.world.rules().field::<Value>(&kind.name, column).ok()?;
            Some(self.by_name(self.world.get(item?, column).ok()?))
        };
        let values: Vec<_> =
            field.columns.iter().map(|it| read(it).unwrap_or(Value::None)).collect();
        match &values[..] {
            [value] if field.by.is_none() => wording::value(value, &field.ty),
            _ => wording::keyed(field, &values),
        }
    }

    /// Replaces each item in a value by its name.
    fn by_name(&self, value: Value) -> Value {
        match value {
            Value::Entity(item) => self.world.key(item).unwrap_or(Value::None),
            Value::List(values) => {
                Value::List(values.into_iter().map(|it| self.by_name(it)).collect())
            }
            other => other,
        }
    }

    fn enumeration(&self, it: &Enum) -> Article {
        let table = Table::new("Members", ["name", "added by", "comment"]);
        let row = |table, member| member_row(table, (&it.name, &it.package), member, []);
        self.article(&it.name, &type_anchor(&it.name), &it.comment, &it.package)
            .paragraph(self.users(&it.name))
            .table(it.members.iter().fold(table, row))
    }

    fn action(&self, it: &Action) -> Article {
        self.article(&it.name, &format!("action {}", it.name), &it.comment, &it.package)
            .paragraph(outline(it.on.as_deref(), &it.parameters, it.title.as_deref()))
    }

    fn event(&self, it: &Event) -> Article {
        self.article(&it.name, &format!("event {}", it.name), &it.comment, &it.package)
            .paragraph(outline(it.on.as_deref(), &it.parameters, it.title.as_deref()))
            .paragraph(listing("Options:", it.options.iter().map(|option| code(option))))
    }

    fn modifiers(&self) -> Table {
        let table = Table::new("Modifiers", ["name", "on", "parameters", "added by", "comment"]);
        self.schema.modifiers.iter().fold(table, |table, it| {
            let cells = [
                code(&it.name),
                subject(it.on.as_deref()),
                wording::parameters(&it.parameters),
                origin(&it.package, &self.schema.name),
                comment(&it.comment),
            ];
            table.text_row(Some(&format!("modifier {}", it.name)), cells)
        })
    }

    fn constants(&self) -> Table {
        let table = Table::new("Constants", ["name", "type", "value", "added by", "comment"]);
        self.schema.constants.iter().fold(table, |table, it| {
            let cells = [
                code(&it.name),
                wording::of_type(&it.ty),
                wording::value(&it.value, &it.ty),
                origin(&it.package, &self.schema.name),
                comment(&it.comment),
            ];
            table.text_row(None, cells)
        })
    }

    fn packages(&self) -> Table {
        let table = Table::new("Packages", ["name", "version", "digest"]);
        self.schema.packages.iter().fold(table, |table, it| {
            table.text_row(None, [&it.name, &it.version, &it.digest.to_string()].map(|it| code(it)))
        })
    }
}

/// Adds the row of an item or an enum's member. `owner` is its type's name and package.
fn member_row(
    table: Table,
    (owner, package): (&str, &str),
    member: &Member,
    values: impl IntoIterator<Item = Text>,
) -> Table {
    let notes = [origin(&member.package, package), comment(&member.comment)];
    let cells = [code(&member.name)].into_iter().chain(values).chain(notes);
    table.text_row(Some(&member_anchor(owner, &member.name)), cells)
}

/// Says what an action or an event is on, what it takes, and what its title is.
fn outline(
    on: Option<&str>,
    parameters: &[ordain::schema::Parameter],
    title: Option<&str>,
) -> Text {
    let takes = Some(wording::parameters(parameters)).filter(|it| !it.is_empty());
    let sentences =
        [listing("On", [subject(on)]), listing("Takes", takes), listing("Title:", title.map(code))];
    Text::default().join(sentences.into_iter().filter(|it| !it.is_empty()), " ")
}
