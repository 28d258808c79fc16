//! Language tags, and fallback between languages according to the Unicode CLDR.

use icu_locale::fallback::{LocaleFallbackConfig, LocaleFallbacker};
use icu_locale::subtags::language;
use icu_locale::{LanguageIdentifier, Locale, LocaleExpander, locale};
use icu_plurals::{PluralRuleType, PluralRules};

pub const ENGLISH: Locale = locale!("en");

pub const HAS_ROOT_DATA: &str = "the compiled data falls back on the root locale for any other";

/// Parses a BCP 47 tag. It accepts `_` for `-`, as many games name their folders that way.
pub fn parse(tag: &str) -> Option<Locale> {
    tag.replace('_', "-").parse().ok()
}

pub struct Language {
    pub tag: Locale,
    /// The tag with its most likely script and region filled in where they are missing.
    full: LanguageIdentifier,
}

impl Language {
    pub fn new(tag: Locale) -> Self {
        let mut full = tag.id.clone();
        LocaleExpander::new_common().maximize(&mut full);
        Self { tag, full }
    }

    pub fn plural_rules(&self, plurals: PluralRuleType) -> PluralRules {
        let load = |locale: &Locale| {
            PluralRules::try_new(locale.into(), plurals.into()).expect(HAS_ROOT_DATA)
        };
        // Only Portuguese has plural rules that differ by region. Otherwise the script and region
        // are dropped, because with a script, as in `sr-Latn`, or a region that implies one, the
        // lookup would miss the language's rules.
        let language = self.tag.id.language;
        let region = self.tag.id.region.filter(|_| language == language!("pt"));
        let rules = load(&LanguageIdentifier::from((language, None, region)).into());
        // A language that the CLDR data lacks gets the English rules, which at least distinguish
        // singular from plural.
        let is_unknown = plurals == PluralRuleType::Cardinal
            && rules.categories().count() == 1
            && LocaleExpander::new_common().get_likely_script(&language.into()).is_none();
        if is_unknown { load(&ENGLISH) } else { rules }
    }

    /// Returns the items in `available` that a reader of this language can use, best match first.
    /// `language` returns an item's language.
    pub fn choose<'a, T>(
        &self,
        available: impl Iterator<Item = &'a T> + Clone,
        language: impl Fn(&T) -> &Self,
    ) -> Vec<&'a T> {
        let mut chosen: Vec<&T> = Vec::new();
        let mut add = |is_fit: &dyn Fn(&Self) -> bool| {
            for item in available.clone().filter(|item| is_fit(language(item))) {
                if !chosen.iter().any(|&earlier| std::ptr::eq(earlier, item)) {
                    chosen.push(item);
                }
            }
            !chosen.is_empty()
        };
        // Try the tag and then its parents, such as `es-MX`, `es-419` and `es`. Each also matches
        // the tags that expand to the same script and region.
        let mut is_found = add(&|other| other.tag.id == self.tag.id);
        let fallbacker = LocaleFallbacker::new().for_config(LocaleFallbackConfig::default());
        let mut parents = fallbacker.fallback_for((&self.tag.id).into());
        while !parents.get().is_unknown() {
            let parent = Self::new(parents.get().into_locale());
            add(&|other| other.tag.id == parent.tag.id);
            is_found = add(&|other| other.full == parent.full);
            parents.step();
        }
        // Another region's files may hold only its differences, so they are a last resort.
        if !is_found {
            let script = |own: &Self| (own.full.language, own.full.script);
            add(&|other| script(other) == script(self));
        }
        add(&|other| other.tag.id == self.tag.id.language.into());
        chosen
    }
}
