//! Wording helpers that only reports need. The general ones are in `ordain_syntax::wording`.

use ordain_syntax::wording::{and_list, plural, quote};

use crate::rounded;

const MOST_LISTED: usize = 6;

/// Formats a count of any integer type, with commas from 10,000 up, such as "20,000,000".
pub fn grouped(count: impl TryInto<u64>) -> String {
    rounded(count.try_into().unwrap_or(u64::MAX) as f64)
}

/// Formats a fraction as a percentage, such as "-12.5%". A value that rounds to 0 has no sign.
pub fn percent(part: f64) -> String {
    format!("{:.1}%", (part * 1000.0).round() / 10.0 + 0.0)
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
    fn long_lists_are_cut() {
        let of = |names: &str| listed(names.split(' ').collect::<Vec<_>>().into_iter());
        assert_eq!([of("a"), of("a b c")], ["`a`", "`a`, `b` and `c`"]);
        assert!(of("a b c d e f g h").ends_with("`f` and 2 more"));
    }
}
