//! Wording helpers that only reports need. The general ones are in `ordain_syntax::wording`.

use std::collections::{BTreeMap, BTreeSet};

use ordain_syntax::wording::{and_list, plural, quote, shortened};

use crate::rounded;

const MOST_LISTED: usize = 6;

/// A percentage that is 0 or 100 to this many decimals differs from it only by rounding errors.
const MOST_DECIMALS: usize = 10;

/// Formats a count of any integer type, with commas from 10,000 up, such as "20,000,000".
pub fn grouped(count: impl TryInto<u64>) -> String {
    rounded(count.try_into().unwrap_or(u64::MAX) as f64)
}

/// Formats a fraction as a percentage, such as "-12.5%". It takes more decimals where one would
/// show a small part as 0, or nearly all as 100.
pub fn percent(part: f64) -> String {
    short_of_the_ends(part, format!("{:.1}", (part * 1000.0).round() / 10.0 + 0.0)) + "%"
}

/// Like [`percent`], but in whole percent and without the sign, for a cell with little room.
///
/// ```
/// let cells = [0.0, 0.0031, -0.126, 0.996, 1.0].map(ordain_report::in_percent);
/// assert_eq!(cells, ["0", "0.3", "-13", "99.6", "100"]);
/// ```
pub fn in_percent(part: f64) -> String {
    short_of_the_ends(part, format!("{:.0}", (part * 100.0).round() + 0.0))
}

/// Returns `usual`, which is `part` in percent, or more decimals if it wrongly says none or all.
pub(crate) fn short_of_the_ends(part: f64, usual: String) -> String {
    let is_between =
        |text: &String| text.parse().is_ok_and(|it: f64| it != 0.0 && it.abs() != 100.0);
    let finer = (1..=MOST_DECIMALS).map(|decimals| format!("{:.decimals$}", part * 100.0));
    std::iter::once(usual.clone()).chain(finer).find(is_between).unwrap_or(usual)
}

/// Shortens names to about `characters` each, so that different names still read differently. Of
/// names that start alike it keeps the part where they differ, or else all.
///
/// ```
/// let names = ["Grand Duchy of the North", "Grand Duchy of the South", "Principality of Ice"];
/// let short = ordain_report::shortened_apart(&names, 12);
/// assert_eq!(short, ["Grand…North", "Grand…South", "Principality…"]);
/// ```
pub fn shortened_apart(names: &[impl AsRef<str>], characters: usize) -> Vec<String> {
    let distinct: BTreeSet<&str> = names.iter().map(AsRef::as_ref).collect();
    let sorted = Vec::from_iter(distinct);
    let mut short = BTreeMap::new();
    let mut uses = BTreeMap::<String, usize>::new();
    for (at, &name) in sorted.iter().enumerate() {
        // In sorted order, the names that share the longest start with this one are next to it.
        let others = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| sorted.get(at));
        let shared =
            others.map(|it| name.chars().zip(it.chars()).take_while(|(a, b)| a == b).count());
        let text = shortened_around(name, shared.max().unwrap_or(0), characters);
        *uses.entry(text.clone()).or_default() += 1;
        short.insert(name, text);
    }
    let chosen = |name: &str| {
        let text = &short[name];
        let is_unique = uses[text] == 1 && !short.contains_key(text.as_str());
        if is_unique { text.clone() } else { name.into() }
    };
    names.iter().map(|name| chosen(name.as_ref())).collect()
}

/// Shortens a name so that it keeps its character number `needed`, or its end if it is shorter.
fn shortened_around(name: &str, needed: usize, characters: usize) -> String {
    let letters: Vec<char> = name.chars().collect();
    if needed < characters || letters.len() <= characters {
        return shortened(name, characters);
    }
    let (half, needed) = (characters / 2, needed.min(letters.len() - 1));
    let earliest = needed + 1 - half.max(1);
    // Start at a word if one is near, and otherwise early enough to fill the room.
    let word = (earliest..needed).rfind(|&at| !letters[at].is_alphanumeric()).map(|at| at + 1);
    let word = word.unwrap_or(needed.min(letters.len() - half));
    let [head, rest] = [&letters[..half], &letters[word..]].map(String::from_iter);
    format!("{}…{}", head.trim_end(), shortened(&rest, half))
}

/// Formats a count with its noun in the singular or plural, such as "1 hex" or "12,000 armies".
pub fn counted(count: impl TryInto<u64> + Copy, noun: &str) -> String {
    format!("{} {}", grouped(count), plural(count, noun))
}

/// Returns a user's text in backticks, shortened if it is long, or the word "empty" if it is empty.
pub fn quoted(text: &str) -> String {
    if text.is_empty() { "empty".into() } else { quote(text) }
}

/// Formats names as a list, such as "`a`, `b` and `c`". Names after the sixth are only counted.
pub fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MOST_LISTED);
    let more = (more > 0).then(|| format!("{more} more"));
    and_list(names.take(MOST_LISTED).map(quoted).chain(more))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_follow_their_counts() {
        let cases = [(1, "army"), (12_000, "army"), (0, "hex"), (2, "key"), (2, "pop")];
        let counted = cases.map(|(count, noun)| counted(count, noun));
        assert_eq!(counted, ["1 army", "12,000 armies", "0 hexes", "2 keys", "2 pops"]);
    }

    #[test]
    fn only_none_and_all_show_as_0_and_100() {
        let parts = [0.0, -0.0, 1e-18, 0.00004, -0.0004, 0.125, 0.99996, -1.0];
        assert_eq!(
            parts.map(percent).join(" "),
            "0.0% 0.0% 0.0% 0.004% -0.04% 12.5% 99.996% -100.0%"
        );
    }

    #[test]
    fn different_names_are_never_shortened_to_the_same_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut name = || -> String {
                let length = random.usize(..16);
                (0..length)
                    .map(|_| random.choice("ééééééb …".chars().collect::<Vec<_>>()).unwrap())
                    .collect()
            };
            let names: Vec<_> = (0..12).map(|_| name()).collect();
            let short = shortened_apart(&names, 6);
            assert_eq!(
                BTreeSet::from_iter(&short).len(),
                BTreeSet::from_iter(&names).len(),
                "{names:?}"
            );
        }
    }

    #[test]
    fn long_lists_are_cut() {
        let of = |names: &str| listed(names.split(' ').collect::<Vec<_>>().into_iter());
        assert_eq!([of("a"), of("a b c")], ["`a`", "`a`, `b` and `c`"]);
        assert!(of("a b c d e f g h").ends_with("`f` and 2 more"));
    }
}
