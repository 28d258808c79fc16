//! Translates event titles, options and other text with Fluent files. Translations never affect the
//! world's state.

mod catalog;
mod format;
mod language;
mod number;
mod parse;
mod references;

use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::{KindId, Program, Type};
use ordain_exec::{Engine, Options, Translator};
use ordain_simd::FloatMode;
use ordain_world::State;

use self::catalog::{Address, Catalog, Catalogs, Value};
use self::format::{LONGEST_TEXT, Variables};
use self::language::{ENGLISH, Language};
use self::number::Number;
use crate::choice::arguments;
use crate::rules::unknown;
use crate::{Diagnostic, Error, Mod, Rules, World};

/// The language of a new world.
pub(crate) const FALLBACK: &str = "en";

#[derive(Default)]
pub(crate) struct Locales(Arc<Catalogs>);

/// The message catalogs, together with the language of the reader.
struct Translation {
    catalogs: Arc<Catalogs>,
    reader: Language,
}

impl Locales {
    /// Parses the Fluent files of all packages. Of two messages with one name, the later wins.
    pub fn read(
        packages: &[Mod],
        program: Option<&Program>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut catalogs = Catalogs::default();
        for (name, source) in packages.iter().flat_map(|package| &package.locales) {
            let Some(tag) = language::parse(name).filter(|tag| tag.extensions.is_empty()) else {
                let error = Diagnostic::error("bad-locale", format!("`{name}` is no language"))
                    .in_file(source.name());
                diagnostics.push(
                    error.with_hint("put the file in a folder such as locale/fr or locale/pt-BR"),
                );
                continue;
            };
            let catalog = catalogs.0.entry(tag.to_string()).or_insert_with(|| Catalog {
                language: Language::new(tag),
                entries: Default::default(),
            });
            catalog.entries.extend(parse::parse(source, program, diagnostics));
        }
        references::check(&catalogs, diagnostics);
        Self(catalogs.into())
    }

    /// Marks each event that has a Fluent message as announced, so that the host is told of the
    /// event even if the rules give it no title.
    pub fn announce(&self, mut engine: Engine) -> Engine {
        let schema = engine.program.schema.clone();
        for (announced, queue) in engine.announced.iter_mut().zip(&schema.events) {
            *announced |= self.0.0.values().any(|it| it.entries.contains_key(queue.name.as_str()));
        }
        engine
    }

    fn translation(&self, tag: &str) -> Option<Translation> {
        let reader = Language::new(language::parse(tag)?);
        Some(Translation { catalogs: self.0.clone(), reader })
    }

    /// Returns a translator for a language, or `None` if the tag is invalid or there are no Fluent
    /// files at all.
    pub fn translator(&self, tag: &str) -> Option<Arc<dyn Translator>> {
        Some(Arc::new(self.translation(tag).filter(|_| !self.0.0.is_empty())?))
    }
}

impl Translation {
    /// Returns whether the reader's language can be used. English always can, as the texts in the
    /// rules count as English.
    fn is_available(&self) -> bool {
        self.reader.tag.id.language == ENGLISH.id.language
            || !self.catalogs.near(&self.reader).is_empty()
    }

    fn format(&self, name: &str, attribute: Option<&str>, variables: Variables) -> Option<String> {
        // Names that start with `-` are Fluent terms, which only other messages can use.
        if name.starts_with('-') {
            return None;
        }
        let address = Address { name: name.into(), attribute: attribute.unwrap_or("").into() };
        ordain_syntax::with_large_stack(|| {
            format::message(&self.catalogs, &self.reader, &address, variables)
        })
    }
}

impl Translator for Translation {
    /// Translates an event's title or option. A variable is looked up among the event's parameters,
    /// then its entity's fields, then the globals.
    fn text(
        &self,
        engine: &Engine,
        state: &State,
        event: usize,
        pending: u32,
        option: Option<&str>,
    ) -> Option<String> {
        let (schema, options) =
            (state.schema(), Options { threads: Some(1), ..Options::default() });
        let queue = &schema.events[event];
        let args = arguments(state, queue, pending);
        let field = |kind: KindId, slot: u32, name: &str| -> Option<(Datum, &Type)> {
            let stored = schema[kind].field(name);
            let computed = stored
                .and_then(|field| Some(&engine.program.functions[schema[field].stat?]))
                .or(engine.program.derived(kind, name));
            match computed {
                Some(function) => Some((
                    engine.setting(state, &options).derive(function, slot).ok()?,
                    &function.body.ty,
                )),
                None => Some((state.get(stored?, slot)?, &schema[stored?].ty)),
            }
        };
        self.format(&queue.name, option, &|name| {
            let found = field(queue.pending, pending, name)
                .or_else(|| field(queue.kind, args[0].word(), name))
                .or_else(|| field(KindId::GLOBALS, 0, name));
            let entity = || (name == "it").then(|| (args[0].clone(), Type::Entity(queue.kind)));
            Some(match found.map(|(value, ty)| (value, ty.clone())).or_else(entity)? {
                (Datum::Number(number), _) => Value::Number(Number::new(number)?),
                (value, ty) => {
                    let mut text = String::new();
                    state.show(&value, &ty, &mut text, LONGEST_TEXT);
                    Value::Text(text)
                }
            })
        })
    }
}

impl Rules {
    /// Returns the tags of the languages that the game and its mods have Fluent files for.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.0.about.locales.0.0.keys().map(String::as_str)
    }
}

impl World {
    /// Sets the language of titles and options, such as `fr` or `pt-BR`. The default is `en`. The
    /// language is not part of the world's state, so peers may use different ones. A language other
    /// than English that has no Fluent files is an error.
    pub fn set_language(&mut self, language: &str) -> Result<(), Error> {
        let locales = &self.rules.0.about.locales;
        if !locales.translation(language).is_some_and(|translation| translation.is_available()) {
            return Err(unknown(
                "bad-locale",
                "Fluent files for the language",
                language,
                self.rules.languages(),
            ));
        }
        self.session.translator = locales.translator(language);
        self.language = language.into();
        Ok(())
    }

    /// Returns the Fluent message with this name in the world's language, such as the name of a
    /// modifier or a stat for a tooltip. The message is formatted without variables.
    pub fn translate(&self, name: &str) -> Option<String> {
        let _mode = FloatMode::enter();
        self.rules.0.about.locales.translation(&self.language)?.format(name, None, &|_| None)
    }
}
