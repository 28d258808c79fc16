//! Finds what a misspelled name was meant to be.

/// Longer names get no suggestion, as edit distance takes quadratic time and no real name is
/// longer.
const LONGEST_NAME: usize = 200;

/// Returns the candidate spelled most like `name`, ignoring letter case, if one is close enough.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    if length > LONGEST_NAME {
        return None;
    }
    let reach = (length + 1) / 3;
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| {
            *candidate != name && candidate.chars().count().abs_diff(length) <= reach
        })
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= reach)
        // The name breaks ties, so that the order of the candidates does not matter.
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_what_is_close() {
        let names = ["consciousness", "size", "Clerk", "x"];
        assert_eq!(nearest("conciousness", names), Some("consciousness"));
        assert_eq!(nearest("szie", names), Some("size"));
        assert_eq!(nearest("CLERK", names), Some("Clerk"));
        assert_eq!(nearest("militancy", names), None);
        assert_eq!(nearest("y", names), None);
    }
}
