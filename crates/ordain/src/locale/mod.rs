//! Translates titles, options, reasons and other text with Fluent files. Translations never affect the
//! world's state.

mod catalog;
mod format;
mod language;
mod number;
mod parse;
mod references;
mod subjects;
mod translator;

use std::sync::Arc;

use ordain_check::Program;
use ordain_exec::{Engine, Translator};
use ordain_simd::FloatMode;

use self::catalog::{Address, Catalog, Catalogs};
use self::format::Variables;
use self::language::{ENGLISH, Language};
use self::subjects::Subjects;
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
        let subjects = std::cell::LazyCell::new(|| program.map(Subjects::of));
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
            catalog.entries.extend(parse::parse(source, subjects.as_ref(), diagnostics));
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
