//! Builds the schema from the checked program.

use std::collections::BTreeMap;

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_check::index::Space;
use ordain_check::{self as check, Callable, Collection, FieldId, KindId, Program, tree};
use ordain_simd::FloatMode;
use ordain_syntax::{is_name, with_large_stack};

use super::origins::Origins;
use super::{
    Action, Bound, Class, Constant, Enum, Event, Field, Function, Grid, Kind, Member, Modifier,
    Package, Parameter, Role, Schema, Type,
};
use crate::{Rules, Value};

struct Builder<'a> {
    rules: &'a Rules,
    program: &'a Program,
    schema: &'a check::Schema,
    origins: Origins<'a>,
}

impl Rules {
    /// Describes everything that the game and its mods declare. It parses the rules again for their
    /// comments, so keep the result.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Unit {\n  # It dies at 0.\n  hp: int in 0..100\n}")?;
    /// let hp = &rules.schema().kinds[0].fields[0];
    /// assert_eq!((&*hp.name, &*hp.ty.name, &*hp.comment), ("hp", "int", "It dies at 0."));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn schema(&self) -> Schema {
        let _mode = FloatMode::enter();
        with_large_stack(|| {
            let (program, origins) = (&self.0.engine.program, Origins::new(self));
            Builder { rules: self, program, schema: &program.schema, origins }.schema()
        })
    }
}

impl Builder<'_> {
    fn schema(&self) -> Schema {
        let Self { rules, program, schema, .. } = *self;
        let packages = rules.packages().zip(rules.package_digests());
        let packages = packages.map(|((name, version), (_, digest))| Package {
            name: name.into(),
            version: version.into(),
            digest,
        });
        let (functions, effects) = self.callables(program.callables(), None);
        let modifiers = schema.modifiers.iter().filter(|it| is_name(bare(&it.name)));
        Schema {
            name: rules.name().into(),
            version: rules.version().into(),
            digest: rules.digest(),
            packages: packages.collect(),
            enums: schema.enums.iter().map(|it| self.enumeration(it)).collect(),
            kinds: schema.declared_kinds().map(|kind| self.kind(kind)).collect(),
            globals: self.stored_fields(KindId::GLOBALS).collect(),
            constants: program
                .constants()
                .into_iter()
                .map(|it| self.constant(it.0, it.1))
                .collect(),
            functions,
            effects,
            modifiers: modifiers.map(|modifier| self.modifier(modifier)).collect(),
            actions: program.actions.iter().map(|action| self.action(action)).collect(),
            events: schema
                .events
                .iter()
                .zip(&program.events)
                .map(|it| self.event(it.0, it.1))
                .collect(),
        }
    }

    fn describe(&self, space: Space, name: &str) -> Member {
        self.origins.describe(space, name, self.rules.name())
    }

    fn members(
        &self,
        owner: &Member,
        all: &check::Enum,
        indexes: impl Iterator<Item = u32>,
    ) -> Vec<Member> {
        let members = indexes.map(|at| {
            let usual = all.mod_that_added(at).unwrap_or(&owner.package);
            self.origins.describe(
                Space::Members(bare(&owner.name).into()),
                &all.members[at as usize],
                usual,
            )
        });
        members.collect()
    }

    fn enumeration(&self, declared: &check::Enum) -> Enum {
        let about = self.describe(Space::Things, &declared.name);
        let members = self.members(&about, declared, 0..declared.members.len() as u32);
        let Member { name, comment, package } = about;
        Enum { name, comment, package, members }
    }

    fn kind(&self, kind: KindId) -> Kind {
        let (declared, name_of) =
            (&self.schema[kind], |&it: &FieldId| self.schema[it].name.to_string());
        let about = self.describe(Space::Things, &declared.name);
        let items =
            declared.content.as_ref().map(|it| self.members(&about, &it.items, it.enabled()));
        let derived = self.program.derived_names(kind).into_iter();
        let derived = derived.filter_map(|name| self.derived_field(kind, name));
        let (functions, effects) = self.callables(self.program.methods(kind), Some(kind));
        let Member { name, comment, package } = about;
        Kind {
            name,
            comment,
            package,
            is_content: items.is_some(),
            parent: declared.parent.as_ref().map(name_of),
            key: declared.key.iter().map(name_of).collect(),
            grid: self.grid(kind).map(|[x, y]| Grid { x: name_of(&x), y: name_of(&y) }),
            fields: self.stored_fields(kind).chain(derived).collect(),
            functions,
            effects,
            items: items.unwrap_or_default(),
        }
    }

    fn grid(&self, kind: KindId) -> Option<[FieldId; 2]> {
        let is_whole = |&field: &FieldId| {
            let field = &self.schema[field];
            field.ty == check::Type::Number && field.constraint.places == Some(0)
        };
        let named = ["x", "y"].map(|name| self.schema[kind].field(name));
        let named = named[0].zip(named[1]).map(Into::into);
        let key = self.schema[kind].key[..].try_into().ok();
        named.into_iter().chain(key).find(|pair: &[FieldId; 2]| pair.iter().all(is_whole))
    }

    fn stored_fields(&self, kind: KindId) -> impl Iterator<Item = Field> {
        let fields = self.schema.declared_fields(kind);
        let firsts = fields.filter(|&field| self.schema.columns_of(field).next() == Some(field));
        firsts.map(|field| self.stored_field(field))
    }

    fn field_origin(&self, kind: KindId, name: &str) -> Member {
        if kind == KindId::GLOBALS {
            return self.describe(Space::Things, name);
        }
        let package = &self.rules.0.about.packages[self.program.package_of_kind(kind)].0;
        self.origins.describe(Space::Fields(self.schema[kind].name.clone()), name, package)
    }

    fn stored_field(&self, field: FieldId) -> Field {
        let declared = &self.schema[field];
        let Member { name, comment, package } =
            self.field_origin(declared.kind, declared.written_name());
        let columns = || self.schema.columns_of(field).map(|column| &self.schema[column]);
        let mut defaults = columns().map(|column| self.value(&column.default, &column.ty));
        let bound = |formula: Option<usize>, constant: f64| match formula {
            Some(at) => {
                Some(Bound::Formula(self.origins.text(self.program.functions[at].header.span)))
            }
            None => (constant.abs() < f64::MAX).then(|| Bound::Constant(constant.into())),
        };
        Field {
            name,
            comment,
            package,
            role: if declared.stat.is_some() { Role::Stat } else { Role::Stored },
            ty: self.field_type(field),
            by: declared.keyed.as_ref().map(|keyed| keyed.domain.name(self.schema)),
            columns: columns().map(|column| column.name.to_string()).collect(),
            is_held: declared.is_held,
            default: match declared.keyed {
                Some(_) => Value::List(defaults.collect()),
                None => defaults.next().into(),
            },
            min: bound(declared.bounds[0], declared.constraint.low),
            max: bound(declared.bounds[1], declared.constraint.high),
        }
    }

    fn derived_field(&self, kind: KindId, name: &str) -> Option<Field> {
        let ty = self.value_type(&self.program.derived(kind, name)?.body.ty, None);
        let Member { name, comment, package } = self.field_origin(kind, name);
        Some(Field {
            columns: vec![name.clone()],
            name,
            comment,
            package,
            role: Role::Derived,
            ty,
            by: None,
            is_held: false,
            default: Value::None,
            min: None,
            max: None,
        })
    }

    /// Converts a constant value. The schema describes no world, so an item is given by its name.
    fn value(&self, value: &Datum, ty: &check::Type) -> Value {
        if let Some(members) = self.schema.members(ty) {
            return members.members.get(value.word() as usize).map(EcoString::as_str).into();
        }
        if let check::Type::List(element) = ty {
            return Value::List(value.list().iter().map(|it| self.value(it, element)).collect());
        }
        self.rules.0.engine.export(&self.rules.0.start, value, ty)
    }

    fn field_type(&self, field: FieldId) -> Type {
        let declared = &self.schema[field];
        let mut ty = self.value_type(&declared.ty, declared.constraint.places);
        let element = ty.element.as_ref().map_or("", |element| &element.name);
        (ty.name, ty.class) = match declared.collection {
            Some(Collection::Set) => (format!("set {element}"), Class::Set),
            Some(Collection::MutualSet) => (format!("mutual set {element}"), Class::Set),
            None if self.schema.is_parent_link(field) => {
                let mark = if declared.required { "" } else { "?" };
                (format!("parent {}{mark}", ty.name), ty.class)
            }
            Some(Collection::List) | None => (ty.name, ty.class),
        };
        ty
    }

    fn value_type(&self, ty: &check::Type, places: Option<u8>) -> Type {
        let plain = |class| Type {
            name: ty.name(self.schema),
            class,
            of: None,
            places: None,
            element: None,
        };
        match ty {
            check::Type::Number => {
                let name = match places {
                    None => "number".into(),
                    Some(0) => "int".into(),
                    Some(places) => format!("decimal({places})"),
                };
                Type { name, places, ..plain(Class::Number) }
            }
            check::Type::Bool => plain(Class::Bool),
            check::Type::Text => plain(Class::Text),
            check::Type::Loc => plain(Class::Loc),
            check::Type::Enum(_) => Type { of: Some(ty.name(self.schema)), ..plain(Class::Enum) },
            check::Type::Entity(_) => Type { of: Some(ty.name(self.schema)), ..plain(Class::Link) },
            check::Type::List(element) => {
                let element = self.value_type(element, places);
                Type {
                    name: format!("[{}]", element.name),
                    element: Some(element.into()),
                    ..plain(Class::List)
                }
            }
            check::Type::Maybe(found) => self.value_type(found, places),
            check::Type::Record(_)
            | check::Type::Mixed
            | check::Type::Any
            | check::Type::None
            | check::Type::Nothing
            | check::Type::Error => plain(Class::Other),
        }
    }

    fn constant(&self, name: &str, function: &tree::Function) -> Constant {
        let Member { name, comment, package } = self.describe(Space::Things, name);
        let (engine, ty, options) = (&self.rules.0.engine, &function.body.ty, Default::default());
        let value = engine.setting(&self.rules.0.start, &options).call(function, &[]);
        let value = value.ok().map(|value| self.value(&value, ty)).into();
        Constant { name, comment, package, ty: self.value_type(ty, None), value }
    }

    fn parameter(&self, name: &str, ty: &check::Type) -> Parameter {
        Parameter { name: name.into(), ty: self.value_type(ty, None), is_listed: false }
    }

    fn stored_parameters(&self, fields: &[FieldId]) -> Vec<Parameter> {
        let fields = fields.iter().map(|&field| &self.schema[field]);
        let written = fields.filter(|field| is_name(&field.name));
        written.map(|field| self.parameter(&field.name, &field.ty)).collect()
    }

    /// Returns the functions and the effects among the callables of the game, or of a kind.
    fn callables(
        &self,
        callables: BTreeMap<&str, Callable>,
        owner: Option<KindId>,
    ) -> (Vec<Function>, Vec<Function>) {
        let program = self.program;
        let described = callables.into_iter().filter(|(name, _)| is_name(bare(name))).filter_map(
            |(name, callable)| {
                let (params, result) = match callable {
                    Callable::Fn(at) => {
                        (&program.functions[at].header.params, Some(&program.functions[at].body.ty))
                    }
                    Callable::Extern(at) => {
                        (&program.externs[at].params, Some(&program.externs[at].result))
                    }
                    Callable::Effect(at) => (&program.effects[at].header.params, None),
                    Callable::Broken => return None,
                };
                let Member { name, comment, package } = match owner {
                    Some(kind) => self.field_origin(kind, name),
                    None => self.describe(Space::Callables, name),
                };
                // The first parameter of a method is its item or entity.
                let params = params.iter().skip(owner.is_some().into());
                Some(Function {
                    name,
                    comment,
                    package,
                    parameters: params.map(|(name, ty)| self.parameter(name, ty)).collect(),
                    result: result.map(|ty| self.value_type(ty, None)),
                    is_extern: matches!(callable, Callable::Extern(_)),
                })
            },
        );
        described.partition(|function| function.result.is_some())
    }

    fn on(&self, kind: KindId) -> Option<String> {
        (kind != KindId::GLOBALS).then(|| self.schema[kind].name.to_string())
    }

    fn modifier(&self, modifier: &check::Modifier) -> Modifier {
        let Member { name, comment, package } = self.describe(Space::Modifiers, &modifier.name);
        let params = modifier.attachments.as_ref().map_or(&[][..], |stacks| &stacks.params);
        let (on, parameters) = (self.on(modifier.kind), self.stored_parameters(params));
        Modifier { name, comment, package, on, parameters }
    }

    fn action(&self, action: &tree::Action) -> Action {
        let Member { name, comment, package } = self.describe(Space::Actions, &action.name);
        let parameters = action.params.iter().map(|param| Parameter {
            is_listed: param.range.is_some(),
            ..self.parameter(&param.name, &param.ty)
        });
        let title = action.title.as_ref().map(|title| self.origins.text(title.function.body.span));
        Action {
            name,
            comment,
            package,
            on: self.on(action.kind),
            parameters: parameters.collect(),
            title,
        }
    }

    fn event(&self, queue: &check::Queue, event: &tree::Event) -> Event {
        let Member { name, comment, package } = self.describe(Space::Events, &queue.name);
        Event {
            name,
            comment,
            package,
            on: self.on(queue.kind),
            parameters: self.stored_parameters(&queue.params),
            title: event.title.as_ref().map(|title| self.origins.text(title.body.span)),
            options: event.options.iter().map(|option| option.name.to_string()).collect(),
        }
    }
}

/// Returns a name without the ` (mod)` that it has if several mods use it.
fn bare(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(bare, _)| bare)
}
