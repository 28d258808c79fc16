//! Small pieces of English for messages: counts, lists and quotations.
//!
//! Numbers are written here without separators. `ordain-report` formats them for reports.

/// A message quotes at most this many characters of user text, so that the quote does not swamp it.
const LONGEST_QUOTE: usize = 60;

/// A hint lists this many names.
const MOST_LISTED: usize = 12;

/// A line about a list shows this many of its elements.
const MOST_ELEMENTS: usize = 6;

/// Returns a regular noun in the singular if `count` is 1, and otherwise in the plural.
pub fn plural(count: impl TryInto<u64>, noun: &str) -> String {
    if count.try_into().is_ok_and(|count| count == 1) {
        return noun.into();
    }
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with(['s', 'x']) => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

/// A count with its noun, such as "1 argument" or "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {}", plural(count, noun))
}

/// All the items as in a sentence: "a", "a and b", or "a, b and c".
pub fn and_list(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// The first few names for a hint, with `…` in place of the others.
pub fn first_few<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let mut listed: Vec<_> = names.by_ref().take(MOST_LISTED).collect();
    if names.next().is_some() {
        listed.push("…");
    }
    listed.join(", ")
}

/// Returns the ending for a list that shows only `shown` of `all` items, such as "and 3 more", or
/// `None` if every item is shown.
pub fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("and {} more", all - shown))
}

/// At most `most` of the items and a count of the others, such as "a, b, and 3 more".
pub fn examples(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = and_more(items.len(), most);
    items.take(most).chain(more).collect::<Vec<_>>().join(", ")
}

/// The first few elements of a list in brackets, such as "[a, b, and 3 more]".
pub fn short_list(elements: impl ExactSizeIterator<Item = String>) -> String {
    format!("[{}]", examples(elements, MOST_ELEMENTS))
}

/// How a list has changed. Short lists are shown whole, as `[a] → [a, b]`, and long ones by what
/// differs, as "gains b; loses c (40 → 40 elements)".
pub fn list_change(before: &[String], after: &[String]) -> String {
    if before.len().max(after.len()) <= MOST_ELEMENTS {
        return format!("[{}] → [{}]", before.join(", "), after.join(", "));
    }
    let surplus = |verb: &str, these: &[String], those: &[String]| {
        let mut unmatched = std::collections::BTreeMap::<&str, isize>::new();
        those.iter().for_each(|element| *unmatched.entry(element).or_default() += 1);
        let extra = these.iter().filter(|element| {
            let count = unmatched.entry(element).or_default();
            *count -= 1;
            *count < 0
        });
        let extra: Vec<_> = extra.cloned().collect();
        (!extra.is_empty())
            .then(|| format!("{verb} {}", examples(extra.into_iter(), MOST_ELEMENTS)))
    };
    let parts = [surplus("gains", after, before), surplus("loses", before, after)];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let change = if parts.is_empty() { "changes its order".into() } else { parts.join("; ") };
    format!("{change} ({} → {})", before.len(), counted(after.len(), "element"))
}

/// The first characters of a text, and `…` if it has more.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The start of a user's text, in backticks.
pub fn quote(text: &str) -> String {
    format!("`{}`", shortened(text, LONGEST_QUOTE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_follow_their_counts() {
        let cases = [(1, "army"), (12_000, "army"), (0, "hex"), (2, "key"), (2, "argument")];
        let counted = cases.map(|(count, noun)| counted(count, noun));
        assert_eq!(counted, ["1 army", "12000 armies", "0 hexes", "2 keys", "2 arguments"]);
    }

    #[test]
    fn a_list_has_and_before_its_last_item() {
        let lists = ["", "a", "a b", "a b c"].map(|items| and_list(items.split_whitespace()));
        assert_eq!(lists, ["", "a", "a and b", "a, b and c"]);
    }

    #[test]
    fn only_what_is_too_long_is_cut() {
        assert_eq!([shortened("São", 3), shortened("São", 2)], ["São", "Sã…"]);
        assert!(first_few(["a"; MOST_LISTED]).ends_with("a, a"));
        assert!(first_few(["a"; MOST_LISTED + 1]).ends_with("a, …"));
        let first = |most| examples(["a", "b", "c"].map(String::from).into_iter(), most);
        assert_eq!([first(3), first(2)], ["a, b, c", "a, b, and 1 more"]);
    }
}
