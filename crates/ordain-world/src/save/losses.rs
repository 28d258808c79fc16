//! Builds the messages about data that a load drops or changes.

use ordain_builtins::format_number;
use ordain_check::{Field, Schema, StorageClass};
use ordain_syntax::wording::{and_more, counted};
use ordain_syntax::{Diagnostic, quoted};

/// The most losses that a message lists. A save of another game mismatches everywhere, and a longer
/// list would not help.
const MOST_LISTED: usize = 50;
const MOST_QUOTED_BYTES: usize = 60;

/// The saved data that the current rules do not declare.
#[derive(Default)]
pub(super) struct Losses {
    /// Each pair describes some saved data, and what happens to it if it is dropped.
    listed: Vec<(String, String)>,
    unlisted: usize,
}

impl Losses {
    fn add(&mut self, what: String, outcome: String) {
        if self.listed.len() < MOST_LISTED {
            self.listed.push((what, outcome));
        } else {
            self.unlisted += 1;
        }
    }

    /// Records that `what` is dropped entirely. It had `count` parts, each called a `noun`.
    pub fn gone(&mut self, what: String, count: usize, noun: &str) {
        let verb = if count == 1 { "is" } else { "are" };
        self.add(what, format!("{} {verb} gone", counted(count, noun)));
    }

    /// Records that `count` saved values are replaced by their field's default.
    pub fn defaulted(&mut self, what: String, count: usize, schema: &Schema, field: &Field) {
        let default = match field.ty.storage_class() {
            Some(StorageClass::Number) => format_number(field.default.number()),
            Some(StorageClass::Text) => quoted(shortened(field.default.text())),
            Some(StorageClass::Bool) => (field.default.word() == 1).to_string(),
            _ if let Some(name) = schema
                .members(&field.ty)
                .and_then(|all| all.members.get(field.default.word() as usize)) =>
            {
                format!("`{name}`")
            }
            Some(StorageClass::List) if field.default.list().is_empty() => "empty".into(),
            Some(StorageClass::List) => "the default".into(),
            Some(StorageClass::Enum(_) | StorageClass::Link(_)) | None => "none".into(),
        };
        self.add(what, format!("{} became {default}", counted(count, "value")));
    }

    pub fn refusal(&self) -> Option<Diagnostic> {
        let list = self.list(|(what, _)| what.clone())?;
        let error = mismatch(format!("this save holds what the rules no longer declare: {list}"));
        Some(error.with_hint(
            "after a new name, say `was oldName`; to lose the rest, pass --drop-unknown",
        ))
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let list = self.list(|(what, outcome)| format!("{what} ({outcome})"))?;
        let message = format!("dropped what the rules no longer declare: {list}");
        Some(Diagnostic::warning("save-mismatch", message))
    }

    fn list(&self, word: impl Fn(&(String, String)) -> String) -> Option<String> {
        let more = and_more(self.unlisted, 0);
        let items: Vec<_> = self.listed.iter().map(word).chain(more).collect();
        (!items.is_empty()).then(|| items.join(", "))
    }
}

/// Counts the saved values of one column that match no enum member, grouped by name. Names after
/// the first `MOST_LISTED` are counted together in `others`.
#[derive(Default)]
pub(super) struct Strays<K> {
    pub by_name: Vec<(K, usize)>,
    pub others: usize,
}

impl<K: PartialEq> Strays<K> {
    pub fn count(&mut self, name: K) {
        if let Some((_, count)) = self.by_name.iter_mut().find(|(known, _)| *known == name) {
            *count += 1;
        } else if self.by_name.len() < MOST_LISTED {
            self.by_name.push((name, 1));
        } else {
            self.others += 1;
        }
    }
}

pub(super) fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_QUOTED_BYTES)]
}

pub(super) fn mismatch(message: String) -> Diagnostic {
    Diagnostic::error("save-mismatch", message)
        .with_hint("load it with the rules and mods that it was saved with")
}

pub(super) fn changed(message: String) -> Diagnostic {
    Diagnostic::warning("save-changed", message)
}

/// Describes the declaration that a hidden kind or field belongs to, such as "the modifier
/// `drilled`".
pub(super) fn owner_of(hidden: &str) -> Option<String> {
    let mut words = hidden.split(' ');
    let what = words.next().filter(|what| matches!(*what, "modifier" | "event"))?;
    Some(format!("the {what} `{}`", words.next()?))
}
