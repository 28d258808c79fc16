//! Language tags, and which language stands in for which, by the Unicode CLDR.

use icu_locale::fallback::{LocaleFallbackConfig, LocaleFallbacker};
use icu_locale::subtags::language;
use icu_locale::{LanguageIdentifier, Locale, LocaleExpander, locale};
use icu_plurals::{PluralRuleType, PluralRules};

pub const ENGLISH: Locale = locale!("en");

pub const HAS_ROOT_DATA: &str = "the compiled data falls back on the root locale for any other";

/// Reads a BCP 47 tag. It may have `_` for `-`, as in the folders of many games.
pub fn parse(tag: &str) -> Option<Locale> {
    tag.replace('_', "-").parse().ok()
}

pub struct Language {
    pub tag: Locale,
    /// With the script and the region that are likeliest where the tag has none.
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
        // Only Portuguese differs by region. With a script, as in `sr-Latn`, or a region that
        // implies one, the look-up would pass over the language's rules.
        let language = self.tag.id.language;
        let region = self.tag.id.region.filter(|_| language == language!("pt"));
        let rules = load(&LanguageIdentifier::from((language, None, region)).into());
        // For a language that the data lacks, the rules of English at least tell one from many.
        let is_unknown = plurals == PluralRuleType::Cardinal
            && rules.categories().count() == 1
            && LocaleExpander::new_common().get_likely_script(&language.into()).is_none();
        if is_unknown { load(&ENGLISH) } else { rules }
    }

    /// Those of the available things that a reader of this language can use, the best first.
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
        // The tag and its parents, as `es-MX`, `es-419` and `es`, each also in its other spellings.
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
