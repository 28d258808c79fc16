//! Matches a typed word to one of a list of names.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

/// Finds a name by its exact spelling, or else by a normalised spelling that no other name shares.
pub struct Names<'a> {
    exact: HashMap<&'a str, usize>,
    /// Each normalising function with its lookup table, from the strictest to the loosest. `None`
    /// marks a normalised spelling that two names share.
    loose: Vec<(Spell, HashMap<String, Option<usize>>)>,
    buffer: String,
}

type Spell = fn(&str, &mut String);

impl<'a> Names<'a> {
    pub fn ignoring_case(names: &[&'a str]) -> Self {
        Self::new(names, &[caseless])
    }

    pub fn ignoring_case_and_gaps(names: &[&'a str]) -> Self {
        let mut known = Self::new(names, &[caseless, gapless]);
        // Only a name with a dot may be punctuated otherwise, or a title such as `Name:` would
        // pass for a header.
        if names.iter().any(|name| name.contains('.')) {
            known.loose.push(index(names, unpunctuated, |name| name.contains('.')));
        }
        known
    }

    fn new(names: &[&'a str], spellings: &[Spell]) -> Self {
        Self {
            exact: names.iter().enumerate().rev().map(|(at, &name)| (name, at)).collect(),
            loose: spellings.iter().map(|&spell| index(names, spell, |_| true)).collect(),
            buffer: String::new(),
        }
    }

    pub fn find(&mut self, word: &str) -> Option<usize> {
        self.exact.get(word).copied().or_else(|| {
            self.loose.iter().find_map(|(spell, index)| {
                spell(word, &mut self.buffer);
                *index.get(&self.buffer)?
            })
        })
    }
}

fn index(
    names: &[&str],
    spell: Spell,
    is_indexed: impl Fn(&str) -> bool,
) -> (Spell, HashMap<String, Option<usize>>) {
    let mut index = HashMap::default();
    for (at, name) in names.iter().enumerate().filter(|(_, name)| is_indexed(name)) {
        let mut key = String::new();
        spell(name, &mut key);
        index.entry(key).and_modify(|shared| *shared = None).or_insert(Some(at));
    }
    (spell, index)
}

fn caseless(word: &str, out: &mut String) {
    out.clear();
    if word.is_ascii() {
        out.push_str(word);
        out.make_ascii_lowercase();
    } else {
        // Uppercasing first makes `ß` match `SS`, and `ς` match `Σ`.
        out.extend(word.nfc().flat_map(char::to_uppercase).flat_map(char::to_lowercase));
    }
}

fn gapless(word: &str, out: &mut String) {
    caseless(word, out);
    out.retain(|c| !c.is_whitespace() && !matches!(c, '_' | '-'));
}

/// Makes `stock.grain` match `Stock grain`, `stock[grain]` and `Stock (grain)`.
fn unpunctuated(word: &str, out: &mut String) {
    gapless(word, out);
    out.retain(|c| !matches!(c, '.' | ':' | '/' | '[' | ']' | '(' | ')' | '（' | '）' | '"'));
}
