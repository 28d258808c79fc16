//! Reads `ordain.toml`.

use std::ops::{Range, RangeInclusive};

use ordain_syntax::{LONE_CR_HINT, pasted_hint};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::limits::Limit;
use crate::package::Dependency;
use crate::{Diagnostic, Limits, Mod, Source};

const SETTINGS: [&str; 5] = ["name", "version", "ticks", "depends", "limits"];

/// The maximum of `ticks`. Rules read `tick` as an `f64`, which is exact for integers up to this.
const MOST_TICKS: u64 = (1 << 53) - 1;

/// The maximum number of diagnostics for one manifest. A file with more is probably not a manifest.
const MOST_SHOWN: usize = 20;

/// The settings that only a game's manifest can have, and a mod's cannot.
#[derive(Default)]
pub(super) struct Settings {
    pub ticks: Option<u64>,
    pub limits: Limits,
}

/// Parses a manifest into `package`, and returns the game's settings. `set_by_host` names the
/// limits that the host overrides, whose values in the manifest are not used.
pub(super) fn read(
    source: &Source,
    package: &mut Mod,
    is_game: bool,
    set_by_host: &[&str],
    diagnostics: &mut Vec<Diagnostic>,
) -> Settings {
    let (mut reader, mut settings) =
        (Reader { source, is_game, set_by_host, found: Vec::new() }, Settings::default());
    let text = source.text();
    let lone_cr = text.match_indices('\r').find(|&(at, _)| !text[at..].starts_with("\r\n"));
    if let Some((at, _)) = lone_cr {
        reader.error(at..at + 1, "TOML has no such end of a line", LONE_CR_HINT);
        diagnostics.extend(reader.found);
        return settings;
    }
    let (table, errors) = DeTable::parse_recoverable(text);
    for error in errors.iter().take(MOST_SHOWN) {
        let span = error.span().unwrap_or(0..0);
        let line = text[text.floor_char_boundary(span.start)..].lines().next().unwrap_or_default();
        let hint =
            pasted_hint(line).unwrap_or("each line reads `setting = \"text\"` or `setting = 12`");
        reader.error(span, error.message(), hint);
    }
    if errors.is_empty() {
        reader.settings(table.get_ref(), package, &mut settings);
    }
    reader.found.sort_by_key(|found| (!found.is_error(), found.range().map(|range| range.start)));
    diagnostics.extend(reader.found.into_iter().take(MOST_SHOWN));
    settings
}

struct Reader<'a> {
    source: &'a Source,
    is_game: bool,
    set_by_host: &'a [&'a str],
    found: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn error(&mut self, span: Range<usize>, message: impl Into<String>, hint: impl Into<String>) {
        self.found
            .push(Diagnostic::error("bad-manifest", message).at(self.source, span).with_hint(hint));
    }

    fn unknown(&mut self, name: &str, span: Range<usize>, known: &[&str]) {
        let error = Diagnostic::error("bad-manifest", format!("unknown setting `{name}`"))
            .at(self.source, span);
        self.found.push(
            error
                .with_nearest(name, known.iter().copied())
                .with_hint(format!("the settings here are {}", known.join(", "))),
        );
    }

    fn settings(&mut self, table: &DeTable, package: &mut Mod, settings: &mut Settings) {
        for (key, value) in table {
            match (&**key.get_ref(), value.get_ref()) {
                ("name", _) => package.name = self.text("name", value),
                ("version", _) => package.version = self.version(value),
                (name @ ("ticks" | "limits"), _) if !self.is_game => {
                    let warning = Diagnostic::warning(
                        "unused",
                        format!("a mod cannot set `{name}`, so this has no effect"),
                    );
                    self.found.push(
                        warning
                            .at(self.source, key.span())
                            .with_hint("set it in the game's own manifest"),
                    );
                }
                ("ticks", _) => settings.ticks = self.whole("ticks", value, 0..=MOST_TICKS),
                ("limits", DeValue::Table(limits)) => self.limits(limits, &mut settings.limits),
                ("depends", DeValue::Table(depends)) => {
                    for (name, versions) in depends {
                        let (versions, place) = (
                            self.text(&format!("depends.{}", name.get_ref()), versions),
                            Some((self.source.clone(), name.span())),
                        );
                        package.depends.extend((!versions.is_empty()).then(|| Dependency {
                            name: name.get_ref().to_string(),
                            versions,
                            place,
                        }));
                    }
                }
                (name @ ("limits" | "depends"), _) => self.error(
                    value.span(),
                    format!("`{name}` is a table"),
                    format!("write `[{name}]`, with its settings below"),
                ),
                (name, _) => self.unknown(name, key.span(), &SETTINGS),
            }
        }
        for (name, example) in [("name", "my-game"), ("version", "1.0.0")] {
            // A misspelled key counts as present, as it has already been reported as unknown.
            if !table.keys().any(|key| {
                key.get_ref() == name || ordain_syntax::nearest(key.get_ref(), [name]).is_some()
            }) {
                self.error(
                    0..0,
                    format!("the manifest has no `{name}`"),
                    format!("add `{name} = \"{example}\"` at the top"),
                );
            }
        }
    }

    fn limits(&mut self, table: &DeTable, limits: &mut Limits) {
        for (key, value) in table {
            let Ok(limit @ Limit { name, most_in_manifest, .. }) = Limit::named(key.get_ref())
            else {
                self.unknown(key.get_ref(), key.span(), &Limit::ALL.each_ref().map(|it| it.name));
                continue;
            };
            // WebAssembly has only 4 GiB of memory, and a module cannot recover from running out.
            // So there a manifest cannot raise `memory` above the default.
            let is_scarce = cfg!(target_family = "wasm") && *name == "memory";
            let room = if is_scarce { ordain_check::Limits::DEFAULT.memory } else { u64::MAX };
            match self.whole(name, value, 1..=limit.most).map(|number| number.min(room)) {
                Some(number) if number <= *most_in_manifest => *limits = limit.set(*limits, number),
                Some(number) if !self.set_by_host.contains(name) => self.error(
                    value.span(),
                    format!("a manifest can raise `{name}` only to {most_in_manifest}"),
                    format!("for more, run it with `--limit {name}={number}`, or have the host set its limits"),
                ),
                _ => {}
            }
        }
    }

    fn version(&mut self, value: &Spanned<DeValue>) -> String {
        let written = self.text("version", value);
        if ordain_check::parse_version(&written).is_none() && !written.is_empty() {
            self.error(
                value.span(),
                "this is no version that can be compared with others",
                r#"write up to three numbers, as in "1.2" or "1.2.0", and then perhaps a suffix, as in "1.2.0-beta.1""#,
            );
        }
        written.trim().trim_start_matches(['v', 'V']).into()
    }

    fn text(&mut self, name: &str, value: &Spanned<DeValue>) -> String {
        let text = value.get_ref().as_str().unwrap_or_default();
        if text.is_empty() {
            self.error(
                value.span(),
                format!("`{name}` must be text that is not empty"),
                "put it in double quotes",
            );
        }
        text.into()
    }

    fn whole(
        &mut self,
        name: &str,
        value: &Spanned<DeValue>,
        range: RangeInclusive<u64>,
    ) -> Option<u64> {
        let number = match value.get_ref() {
            DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok(),
            DeValue::Float(number) => number
                .as_str()
                .parse::<f64>()
                .ok()
                .filter(|n| *n >= 0.0 && n.floor() == *n)
                .map(|n| n as u64),
            _ => None,
        };
        let number = number.filter(|number| range.contains(number));
        if number.is_none() {
            let message = format!(
                "`{name}` must be a whole number from {} to {}",
                range.start(),
                range.end()
            );
            self.error(
                value.span(),
                message,
                "write it without quotes or units, such as `120` or `2_000_000`",
            );
        }
        number
    }
}
