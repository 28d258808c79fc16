//! Titles, options and other words from Fluent files. None of it reaches the state.

mod number;
mod review;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use ordain_builtins::Datum;
use ordain_check::{KindId, Program, Type};
use ordain_exec::{Engine, Options, Translator};
use ordain_world::State;
use unic_langid::LanguageIdentifier;

use crate::choice::arguments;
use crate::rules::unknown;
use crate::{Diagnostic, Error, Mod, Rules, World};

/// A message that a language lacks is taken from this one.
pub(crate) const FALLBACK: &str = "en";
/// A message may use another a hundred times, so its bytes are cut here.
const LONGEST_TEXT: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Locales(BTreeMap<String, Arc<Locale>>);

struct Locale {
    bundle: FluentBundle<FluentResource>,
    /// Every name that stands after a `$`.
    variables: BTreeSet<String>,
}

/// The languages to try, in order.
struct Languages(Vec<Arc<Locale>>);

impl Locales {
    /// A later message replaces an earlier one of the same name.
    pub fn read(
        packages: &[Mod],
        program: Option<&Program>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut locales = BTreeMap::new();
        for (language, source) in packages.iter().flat_map(|package| &package.locales) {
            let Ok(language) = language.parse::<LanguageIdentifier>() else {
                let error = Diagnostic::error("bad-locale", format!("`{language}` is no language"))
                    .in_file(source.name());
                diagnostics.push(
                    error.with_hint("put the file in a folder such as locale/fr or locale/pt-BR"),
                );
                continue;
            };
            let locale = locales.entry(language.to_string()).or_insert_with(|| {
                let mut bundle = FluentBundle::new_concurrent(vec![language]);
                // The marks would show as boxes in most fonts of games.
                bundle.set_use_isolating(false);
                let _ = bundle.add_function("NUMBER", number::formatted);
                Locale { bundle, variables: BTreeSet::new() }
            });
            review::parse(source, program, diagnostics)
                .into_iter()
                .for_each(|messages| locale.bundle.add_resource_overriding(messages));
            let names = source.text().split('$').skip(1).flat_map(|rest| {
                rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
            });
            locale.variables.extend(names.map(String::from));
        }
        Self(locales.into_iter().map(|(language, locale)| (language, locale.into())).collect())
    }

    /// The host is also told of an event whose title is only in a Fluent file.
    pub fn announce(&self, mut engine: Engine) -> Engine {
        for (announced, queue) in engine.announced.iter_mut().zip(&engine.program.schema.events) {
            *announced |= self.0.values().any(|locale| locale.bundle.has_message(&queue.name));
        }
        engine
    }

    /// `pt-BR` falls back on `pt`, and that on English.
    fn languages(&self, language: &str) -> Languages {
        let tags = [language, language.split('-').next().unwrap_or_default(), FALLBACK];
        Languages(tags.into_iter().filter_map(|tag| self.0.get(tag).cloned()).collect())
    }

    pub fn translator(&self, language: &str) -> Option<Arc<dyn Translator>> {
        Some(self.languages(language))
            .filter(|languages| !languages.0.is_empty())
            .map(|languages| Arc::new(languages) as _)
    }
}

impl Languages {
    fn format(
        &self,
        name: &str,
        attribute: Option<&str>,
        variable: impl Fn(&str) -> Option<FluentValue<'static>>,
    ) -> Option<String> {
        self.0.iter().find_map(|locale| {
            let message = locale.bundle.get_message(name)?;
            let pattern = attribute.map_or(message.value(), |attribute| {
                Some(message.get_attribute(attribute)?.value())
            })?;
            let args: FluentArgs = locale
                .variables
                .iter()
                .filter_map(|name| Some((name.as_str(), variable(name)?)))
                .collect();
            // A variable that is missing shows as `{$name}`, which tells its translator best.
            let text = locale.bundle.format_pattern(pattern, Some(&args), &mut Vec::new());
            Some(text[..text.floor_char_boundary(LONGEST_TEXT)].into())
        })
    }
}

impl Translator for Languages {
    /// A variable is a parameter of the event, else a field of its entity, else a global.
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
        self.format(&queue.name, option, |name| {
            let found = field(queue.pending, pending, name)
                .or_else(|| field(queue.kind, args[0].word(), name))
                .or_else(|| field(KindId::GLOBALS, 0, name));
            let entity = || (name == "it").then(|| (args[0].clone(), Type::Entity(queue.kind)));
            Some(match found.map(|(value, ty)| (value, ty.clone())).or_else(entity)? {
                (Datum::Number(number), _) => number::value(number),
                (value, ty) => {
                    let mut text = String::new();
                    state.show(&value, &ty, &mut text, LONGEST_TEXT);
                    text.into()
                }
            })
        })
    }
}

impl Rules {
    /// The languages that the game and its mods have Fluent files for.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.0.about.locales.0.keys().map(String::as_str)
    }
}

impl World {
    /// Chooses the language of titles and options, such as `fr` or `pt-BR`; at first it is `en`. It
    /// is not part of the state, so peers may differ in it. It is an error if there are no files for it.
    pub fn set_language(&mut self, language: &str) -> Result<(), Error> {
        let tag = language.parse::<LanguageIdentifier>().unwrap_or_default();
        let (full, short) = (tag.to_string(), tag.language.to_string());
        if short != FALLBACK && !self.rules.languages().any(|known| known == full || known == short)
        {
            return Err(unknown(
                "bad-locale",
                "Fluent files for the language",
                language,
                self.rules.languages(),
            ));
        }
        self.session.translator = self.rules.0.about.locales.translator(&full);
        self.language = full;
        Ok(())
    }

    /// The Fluent message of this name in the world's language, such as that of a modifier or a stat
    /// for a tooltip. It is given no variables.
    pub fn translate(&self, name: &str) -> Option<String> {
        self.rules.0.about.locales.languages(&self.language).format(name, None, |_| None)
    }
}
