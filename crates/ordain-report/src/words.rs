//! Small pieces of English.

use crate::rounded;

/// A message quotes this much of a user's text, so that its cause stays in sight.
const LONGEST_QUOTE: usize = 60;
const MOST_LISTED: usize = 6;

/// A count of any integer type, such as "20,000,000".
pub fn grouped(count: impl TryInto<u64>) -> String {
    rounded(count.try_into().unwrap_or(u64::MAX) as f64)
}

/// A part of 1, such as "-12.5%". What rounds to 0 has no sign.
pub fn percent(part: f64) -> String {
    format!("{:.1}%", (part * 1000.0).round() / 10.0 + 0.0)
}

/// A regular noun in the form that follows `count`.
pub fn plural(count: impl TryInto<u64>, noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if count.try_into().is_ok_and(|count| count == 1) => noun.into(),
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with(['s', 'x']) => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

/// Such as "1 hex" or "12,000 armies".
pub fn counted(count: impl TryInto<u64> + Copy, noun: &str) -> String {
    format!("{} {}", grouped(count), plural(count, noun))
}

/// The first characters of a text, and `…` if it has more.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The start of a user's text in backticks, or the word "empty".
pub fn quoted(text: &str) -> String {
    if text.is_empty() { "empty".into() } else { format!("`{}`", shortened(text, LONGEST_QUOTE)) }
}

/// Such as "`a`, `b` and `c`", with only the first few of many.
pub fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MOST_LISTED);
    let mut names: Vec<_> = names.take(MOST_LISTED).map(quoted).collect();
    let last = if more > 0 { format!("{more} more") } else { names.pop().unwrap_or_default() };
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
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
    fn long_texts_and_lists_are_cut() {
        assert_eq!([shortened("São", 3), shortened("São", 2)], ["São", "Sã…"]);
        let of = |names: &str| listed(names.split(' ').collect::<Vec<_>>().into_iter());
        assert_eq!([of("a"), of("a b c")], ["`a`", "`a`, `b` and `c`"]);
        assert!(of("a b c d e f g h").ends_with("`f` and 2 more"));
    }
}
