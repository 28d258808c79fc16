//! What the engine asks messages for, so that their ids, attributes and variables can be checked.

use std::collections::BTreeMap;

use ecow::EcoString;
use ordain_check::tree::{REASON_PREFIX, message_id};
use ordain_check::{KEPT_LET, KindId, Program};
use ordain_exec::Phrase;

use crate::Diagnostic;

/// The subjects of a game's messages, by id. An event and an action may share a name.
pub struct Subjects<'a> {
    program: &'a Program,
    by_id: BTreeMap<EcoString, Vec<Subject>>,
}

/// An event, an action, a modifier, an item or a reason.
#[derive(Clone, Copy)]
enum Subject {
    Event(usize),
    Action(usize),
    Modifier(usize),
    Item(KindId),
    Reason,
}

/// What one message may use.
pub struct Vocabulary<'a> {
    pub variables: Vec<&'a str>,
    /// Says what the variables are, after "is no".
    pub of_variables: &'static str,
    /// The attributes that the engine reads. `None` if any may be there for other messages to use.
    pub options: Option<Vec<&'a str>>,
}

impl<'a> Subjects<'a> {
    pub fn of(program: &'a Program) -> Self {
        let (schema, mut by_id) = (&program.schema, BTreeMap::<_, Vec<_>>::new());
        let mut add = |id, subject| by_id.entry(id).or_default().push(subject);
        for (at, event) in schema.events.iter().enumerate() {
            add(event.name.clone(), Subject::Event(at));
        }
        for (at, action) in program.actions.iter().enumerate() {
            add(message_id([action.name.as_str()]), Subject::Action(at));
        }
        for (at, modifier) in schema.modifiers.iter().enumerate() {
            add(message_id([modifier.name.as_str()]), Subject::Modifier(at));
        }
        for kind in schema.declared_kinds() {
            for item in schema[kind].content.iter().flat_map(|content| &content.items.members) {
                add(Phrase::item_id(&schema[kind].name, item), Subject::Item(kind));
            }
        }
        program.reasons.variables.keys().for_each(|id| add(id.clone(), Subject::Reason));
        Self { program, by_id }
    }

    /// Returns `None` for a message that the engine never asks for.
    pub fn vocabulary(&self, id: &str) -> Option<Vocabulary<'a>> {
        let all = self.by_id.get(id)?.iter().map(|&subject| self.vocabulary_of(id, subject));
        all.reduce(|mut first, other| {
            first.variables.extend(other.variables);
            first
        })
    }

    fn vocabulary_of(&self, id: &str, subject: Subject) -> Vocabulary<'a> {
        let (program, schema) = (self.program, &*self.program.schema);
        let (mut own, mut options) = (Vec::new(), None);
        let (kind, of_variables) = match subject {
            Subject::Event(at) => {
                let queue = &schema.events[at];
                let fields = schema[queue.pending].all_fields();
                own.extend(fields.filter_map(|field| schema[field].name.strip_prefix(KEPT_LET)));
                own.extend(queue.params.iter().map(|&field| schema[field].name.as_str()));
                options =
                    Some(program.events[at].options.iter().map(|it| it.name.as_str()).collect());
                (Some(queue.kind), "parameter of this event, field of its entity or global")
            }
            Subject::Action(at) => {
                let action = &program.actions[at];
                own.extend(action.params.iter().map(|param| param.name.as_str()));
                (Some(action.kind), "parameter of this action, field of its entity or global")
            }
            Subject::Modifier(at) => {
                let modifier = &schema.modifiers[at];
                let params = modifier.attachments.iter().flat_map(|stacks| &stacks.params);
                own.extend(params.map(|&field| schema[field].name.as_str()));
                (Some(modifier.kind), "parameter of this modifier, field of its holder or global")
            }
            Subject::Item(content) => (Some(content), "field of this item or global"),
            Subject::Reason => {
                own.extend(program.reasons.variables[id].iter().map(EcoString::as_str));
                (None, "part of this reason in braces, or global")
            }
        };
        let kinds = kind.into_iter().chain([KindId::GLOBALS]);
        let fields =
            kinds.flat_map(|kind| schema.field_names(kind).chain(program.derived_names(kind)));
        let variables = fields.chain(own).chain(kind.map(|_| "it")).collect();
        Vocabulary { variables, of_variables, options }
    }

    /// Returns a warning if an id starts like that of an item or a reason, but is none.
    pub fn unknown(&self, id: &str) -> Option<impl FnOnce() -> Diagnostic> {
        let (first, _) = id.split_once('-').filter(|_| !self.by_id.contains_key(id))?;
        let (schema, reasons) = (&self.program.schema, &self.program.reasons);
        let what = match schema.kind_named(first) {
            Some(kind) if schema.is_content(kind) => "item",
            _ if first == REASON_PREFIX && !reasons.is_open && !reasons.variables.is_empty() => {
                "reason"
            }
            _ => return None,
        };
        Some(move || {
            Diagnostic::warning("bad-locale", format!("no {what} has the message `{id}`"))
                .with_nearest(id, self.by_id.keys().map(EcoString::as_str))
        })
    }
}
