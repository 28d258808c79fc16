//! Helpers for the wording of messages.

/// "1 argument" or "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, for a hint.
pub fn first_few<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let mut names = names.into_iter();
    let mut listed: Vec<_> = names.by_ref().take(MOST_LISTED).collect();
    listed.extend(names.next().map(|_| "…"));
    listed.join(", ")
}
