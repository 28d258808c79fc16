//! The versions of packages and of their migrations.

use semver::{BuildMetadata, Version};

/// Reads a semantic version, which may start with `v` and leave out parts that are 0, as `v1.2`
/// does. Build metadata is dropped, as it has no bearing on which of two versions is the later.
pub fn parse_version(text: &str) -> Option<Version> {
    let text = text.trim();
    let text = text.strip_prefix(['v', 'V']).unwrap_or(text);
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    // Strip leading zeros: semver forbids them, but date versions such as `2024.03` have them.
    let number = |part: &str| Some(part.parse::<u64>().ok()?.to_string());
    let numbers = numbers.split('.').map(number).collect::<Option<Vec<_>>>()?;
    let zeros = ".0".repeat(3_usize.saturating_sub(numbers.len()));
    let numbers = numbers.join(".");
    let version = Version::parse(&format!("{numbers}{zeros}{rest}")).ok()?;
    Some(Version { build: BuildMetadata::EMPTY, ..version })
}
