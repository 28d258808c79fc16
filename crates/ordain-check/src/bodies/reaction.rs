//! Checks reactions.

use ecow::EcoString;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::about::About;
use crate::Map;
use crate::tree::{Reaction, Trigger};

impl<'a> BodyChecker<'a> {
    pub fn reaction(
        &mut self,
        trigger: Trigger,
        written: &ast::Reaction,
        titles: &mut Map<EcoString, usize>,
    ) -> Reaction {
        let (kind, head, old) = match trigger {
            Trigger::Spawn(kind) => {
                (kind, format!("on spawn {}", self.symbols.schema[kind].name), None)
            }
            Trigger::Destroy(kind) => {
                (kind, format!("on destroy {}", self.symbols.schema[kind].name), None)
            }
            Trigger::Changed(field) => {
                let old = (
                    Name { text: "old".into(), span: written.span },
                    self.symbols.schema[field].ty.clone(),
                );
                (
                    self.symbols.schema[field].kind,
                    format!("on {} changed", self.symbols.schema.written_full_name(field)),
                    Some(old),
                )
            }
        };
        let keyed = if let Trigger::Changed(field) = trigger {
            self.symbols.schema[field].keyed.clone()
        } else {
            None
        };
        let key = written.key.clone().zip(keyed.map(|keyed| keyed.domain.clone()));
        let about = About {
            is_action: false,
            is_event: false,
            title: self.unnamed_title(&format!("`{head}`"), written.span, titles),
            name: &Name { text: head.into(), span: written.span },
            kind,
            alias: written.subject.as_ref().and_then(|subject| subject.name.as_ref()),
            params: old.into_iter().chain(key).collect(),
            event_lets: None,
            places: match trigger {
                Trigger::Changed(field) => self.symbols.schema[field].constraint.places,
                Trigger::Spawn(_) | Trigger::Destroy(_) => None,
            },
        };
        Reaction {
            trigger,
            effect: self.effect_about(&about, written.filter.as_ref(), &written.body).into(),
        }
    }
}
