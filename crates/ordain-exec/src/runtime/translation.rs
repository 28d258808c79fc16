//! Puts titles and reasons into the reader's language.

use std::collections::BTreeSet;

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_check::tree::{Action, message_id, reason_id};
use ordain_check::{KindId, Type};
use ordain_world::State;

use super::{Engine, Session, Setting};
use crate::interp::reasons::Found;
use crate::interp::{Explanation, StatLine, Term};

/// Supplies localised texts. Each method returns `None` if there is no message.
pub trait Translator: Send + Sync {
    /// Returns the text of a pending event, or of one of its options.
    fn text(
        &self,
        engine: &Engine,
        state: &State,
        event: usize,
        pending: u32,
        option: Option<&str>,
    ) -> Option<String>;

    fn phrase(&self, engine: &Engine, state: &State, phrase: Phrase) -> Option<String>;
}

/// A message, with what its variables stand for.
#[derive(Clone, Copy, Default)]
pub struct Phrase<'a> {
    pub id: &'a str,
    pub attribute: Option<&'a str>,
    /// A variable is looked up among these first.
    pub values: &'a [(&'a str, Datum, &'a Type)],
    /// It is next looked up among the fields of these, and then the globals. The last is `it`.
    pub entities: &'a [(KindId, u32)],
}

impl Phrase<'_> {
    /// The attribute of an item's message that replaces the `title` of its modifiers.
    pub const MODIFIER: &'static str = "modifier";

    /// Returns the id of an item's message, such as `Building-Counting-House`.
    pub fn item_id(content: &str, item: &str) -> EcoString {
        message_id([content, item])
    }
}

impl Engine {
    /// Like [`setting`](Self::setting), but titles and reasons are in the session's language.
    pub fn translated_setting<'a>(&'a self, state: &'a State, session: &'a Session) -> Setting<'a> {
        Setting {
            translator: session.translator.as_deref(),
            ..self.setting(state, &session.options)
        }
    }
}

impl Setting<'_> {
    fn translate(self, phrase: Phrase) -> Option<String> {
        self.translator?.phrase(self.engine, self.state, phrase)
    }

    /// Returns the text of each reason once, in the order in which it was first found.
    pub(super) fn reason_texts(self, found: &[Found]) -> Vec<String> {
        let translated = |Found { reason, text, values }: &Found| {
            self.translator?;
            let id = reason.message.clone().unwrap_or_else(|| reason_id(text));
            let values = reason.variables.iter().zip(values);
            let values: Vec<_> = values
                .map(|((name, part), value)| (name.as_str(), value.clone(), &part.ty))
                .collect();
            self.translate(Phrase { id: &id, values: &values, ..Phrase::default() })
        };
        let texts = found.iter().map(|own| translated(own).unwrap_or_else(|| own.text.to_string()));
        let mut seen = BTreeSet::new();
        texts.filter(|text| seen.insert(text.clone())).collect()
    }

    /// Returns the translated title of an offer. `args` starts with the entity.
    pub(super) fn action_title(
        self,
        action: &Action,
        args: &[Datum],
        is_unknown: &[bool],
    ) -> Option<String> {
        self.translator?;
        let params = action.params.iter().zip(&args[1..]).zip(is_unknown);
        let values: Vec<_> = params
            .map(|((param, arg), is_unknown)| match is_unknown {
                true => (param.name.as_str(), "…".into(), &Type::Text),
                false => (param.name.as_str(), arg.clone(), &param.ty),
            })
            .collect();
        let (id, entities) = (message_id([action.name.as_str()]), &[(action.kind, args[0].word())]);
        self.translate(Phrase { id: &id, attribute: None, values: &values, entities })
    }

    /// Translates the titles of all the stats' lines in an explanation.
    pub(crate) fn translated(self, mut explanation: Explanation) -> Explanation {
        if self.translator.is_some() {
            explanation
                .each_line(&mut |line| line.title = self.line_title(line).or(line.title.take()));
        }
        explanation
    }

    fn line_title(self, line: &StatLine) -> Option<String> {
        let Some(origin) = line.origin else {
            let id = if line.term == Term::Base { "stat-base" } else { "stat-limit" };
            return self.translate(Phrase { id, ..Phrase::default() });
        };
        let (label, name) = (&self.engine.program.labels[origin.label], line.modifier.as_deref()?);
        let holder = (label.holder, origin.holder);
        let (id, attribute, entities) = match label.content.zip(origin.row) {
            Some(item) => {
                let id = Phrase::item_id(&self.state.schema()[item.0].name, name);
                (id, label.title.as_ref().map(|_| Phrase::MODIFIER), vec![item])
            }
            None => {
                let stacks = self.state.schema().modifiers[origin.label].attachments.as_ref();
                let stack = stacks.map(|stacks| stacks.kind).zip(origin.row);
                (message_id([name]), None, stack.into_iter().chain([holder]).collect())
            }
        };
        self.translate(Phrase { id: &id, attribute, values: &[], entities: &entities })
    }
}
