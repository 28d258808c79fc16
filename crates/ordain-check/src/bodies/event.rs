//! Events and `fire`.

use std::sync::Arc;

use ecow::eco_format;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::about::About;
use super::env::Env;
use super::event_lets::EventLets;
use super::event_roll::fixed_lottery;
use super::modifier::OPEN_A_SCOPE;
use crate::index::Space;
use crate::names::homes::EVENTS;
use crate::names::{Thing, Unique};
use crate::tree::{Command, Event, EventOption, Expr, ExprKind, Function, Header, Local, StmtKind};
use crate::{KindId, Map, Type, build};

/// Returns the event's name, placed in the option's file. A mod may have added the option.
fn name_in_option(event: &About, option: &ast::EventOption) -> Name {
    let is_same_file = option.name.span.file == event.name.span.file;
    let span = if is_same_file { event.name.span } else { option.name.span };
    Name { text: event.name.text.clone(), span }
}

fn about_option<'w>(event: &About<'w>, name: &'w Name, option: &ast::EventOption) -> About<'w> {
    let title = eco_format!("option `{}` of {}", option.name.text, event.title);
    About { name, title, ..event.clone() }
}

impl<'a> BodyChecker<'a> {
    fn about<'w>(&self, queue: usize, written: &'w ast::Event) -> About<'w> {
        let queue = &self.symbols.schema.events[queue];
        let params = written
            .params
            .iter()
            .zip(&queue.params)
            .map(|(param, &field)| (param.name.clone(), self.symbols.schema[field].ty.clone()));
        About {
            is_action: false,
            is_event: true,
            title: eco_format!("event `{}`", written.name.text),
            name: &written.name,
            kind: queue.kind,
            alias: written.subject.as_ref().and_then(|subject| subject.name.as_ref()),
            params: params.collect(),
            places: None,
            event_lets: None,
        }
    }

    /// Builds a function of an event's entity and parameters. `part` goes into its title, so that
    /// its random draws differ from those of the event's other functions.
    fn function_of_event(
        &mut self,
        index: usize,
        about: &About,
        part: &str,
        undrawable: Option<&'static str>,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Function {
        let env =
            Env { title: eco_format!("the {part} of {}", about.title), undrawable, ..about.env() };
        self.function_about(index, about, env, body)
    }

    /// Prepares `about` for an event whose title or options may read its `let`s. The statements are
    /// checked once here, only to learn the types of those.
    fn add_event_lets(&mut self, about: &mut About, lets: EventLets, body: &[ast::Stmt]) {
        about.params.push((
            Name { text: "pending event".into(), span: about.name.span },
            Type::Entity(lets.pending),
        ));
        about.event_lets = Some(lets.clone().into());
        let unused = self.session.usage.unused_lets.len();
        self.effect_about(about, None, body);
        self.session.usage.unused_lets.truncate(unused);
        about.event_lets = Some(
            EventLets { types: std::mem::take(&mut self.definitions.let_types), ..lets }.into(),
        );
    }

    fn part(
        &mut self,
        about: &About,
        part: &'static str,
        written: Option<&ast::Expr>,
        ty: &Type,
    ) -> Option<Arc<Function>> {
        // Only a weight may draw. The host may ask for a title, text or condition at any time, and
        // must always get the same answer.
        let undrawable =
            (part != "weight").then_some("a title, or the text or condition of an option,");
        let written = written?;
        let Function { header, body, .. } =
            self.function_of_event(usize::MAX, about, part, undrawable, |checker| {
                checker.expect(written, ty)
            });
        Some(self.add_function(header, body))
    }

    pub fn define_eligible(
        &mut self,
        index: usize,
        queue: usize,
        written: &ast::Event,
    ) -> Function {
        let (about, happened) =
            (self.about(queue, written), self.symbols.schema.events[queue].happened);
        self.function_of_event(index, &about, "condition", None, |checker| {
            let span = written.filter.as_ref().map_or(written.name.span, |filter| filter.span);
            let is_new = happened.map(|flag| {
                let owner = match checker.symbols.schema[flag].kind {
                    KindId::GLOBALS => build::globals(span),
                    kind => Expr::new(ExprKind::Local(Local(0)), Type::Entity(kind), span),
                };
                let happened = checker.build().read(owner, flag, span);
                checker.build().not(happened, span)
            });
            let filter = written.filter.as_ref().map(|filter| checker.expect(filter, &Type::Bool));
            checker.build().junction(true, is_new.into_iter().chain(filter).collect(), span)
        })
    }

    /// Builds a call of the event's eligibility test. Its random key is the tick's seed, because
    /// the test runs more than once in a tick and must draw the same numbers each time.
    pub(super) fn is_eligible(
        &mut self,
        event: &str,
        mut args: Vec<Expr>,
        span: Span,
    ) -> Option<Expr> {
        let function = self.function(self.symbols.names.events.get(event)?.1, span)?;
        args.extend(function.header.draws.then(|| Expr::new(ExprKind::Seed, Type::Number, span)));
        Some(self.build().node(ExprKind::Call(function, args), Type::Bool, span))
    }

    pub fn event(&mut self, queue: usize, written: &ast::Event) -> Option<Event> {
        let mut about = self.about(queue, written);
        let roll = written.mean.as_ref().and_then(|mean| self.roll(queue, &about, mean));
        if let Some(lets) = EventLets::of(written, self.symbols.schema.events[queue].pending) {
            self.add_event_lets(&mut about, lets, &written.body);
        }
        let mut declared = Unique::default();
        let with_lets = about.clone();
        let options = written.options.iter().map(|option| {
            self.symbols.is_new(self.session, &mut declared, &option.name);
            let name = &name_in_option(&with_lets, option);
            let about = about_option(&with_lets, name, option);
            EventOption {
                name: option.name.text.clone(),
                text: self.part(&about, "text", option.text.as_ref(), &Type::Text),
                condition: self.part(&about, "condition", option.filter.as_ref(), &Type::Bool),
                weight: self.part(&about, "weight", option.weight.as_ref(), &Type::Number),
                body: self.effect_about(&about, None, &option.body).into(),
            }
        });
        let mut options: Vec<_> = options.collect();

        let title = self.part(&about, "title", written.title.as_ref(), &Type::Text);
        let lets = about.event_lets.as_deref();
        let title_follows_body = title
            .as_ref()
            .zip(lets)
            .is_some_and(|(title, lets)| title.body.free().contains_key(&lets.record));
        // The statements see each `let` as a variable, and only after it.
        about.event_lets =
            lets.map(|lets| EventLets { types: Map::default(), ..lets.clone() }.into());
        let movements = options.iter().flat_map(|option| &option.body.movements);
        self.definitions.event_payments.option_movements = movements.copied().collect();
        let body = self.effect_about(&about, None, &written.body).into();
        self.definitions.event_payments.option_movements.clear();
        // The options are checked again if they have turned out to be one side of a payment.
        if !self.definitions.event_payments.places.is_empty() {
            let unused = self.session.usage.unused_lets.len();
            for (option, written) in options.iter_mut().zip(&written.options) {
                let name = &name_in_option(&with_lets, written);
                let about = about_option(&with_lets, name, written);
                option.body = self.effect_about(&about, None, &written.body).into();
            }
            self.session.usage.unused_lets.truncate(unused);
            self.definitions.event_payments.places.clear();
        }
        self.definitions.let_types.clear();
        self.definitions.let_sources.clear();
        let is_eligible =
            self.function(self.symbols.names.events.get(&written.name.text)?.1, written.name.span)?;
        let still_holds =
            if options.is_empty() { None } else { self.still_holds(queue, &is_eligible) };
        let lottery = roll.as_deref().and_then(fixed_lottery);
        Some(Event {
            is_eligible,
            still_holds,
            roll,
            lottery,
            title,
            title_follows_body,
            body,
            options,
        })
    }

    /// Builds the test that must keep holding while an event waits for a choice: the eligibility
    /// test without its random parts and its `once` check. Returns `None` if nothing is left.
    fn still_holds(&mut self, queue: usize, is_eligible: &Function) -> Option<Arc<Function>> {
        let once = usize::from(self.symbols.schema.events[queue].happened.is_some());
        let steady =
            is_eligible.body.conjuncts().skip(once).filter(|condition| !condition.cost.draws);
        let steady: Vec<_> = steady.filter(|it| it.literal().is_none()).cloned().collect();
        if steady.is_empty() {
            return None;
        }
        let body = self.build().junction(true, steady, is_eligible.body.span);
        Some(self.add_function(Header { draws: false, ..is_eligible.header.clone() }, body))
    }

    fn event_named(&mut self, name: &Name) -> Option<usize> {
        self.session.index.note_name(Space::Events, &name.text, name.span);
        let found = self.symbols.names.events.get(&name.text).map(|&(queue, _)| queue);
        if found.is_none() && !matches!(self.symbols.declared(&name.text), Some(Thing::Broken)) {
            self.session
                .error(name.span, "unknown-event", format!("unknown event `{}`", name.text))
                .nearest(&name.text, self.symbols.names.events.keys().map(|known| known.as_str()))
                .or_hint(format!("declare it: `event {} on Kind {{ … }}`", name.text));
        }
        found.filter(|_| !self.symbols.is_withheld(self.session, EVENTS, &name.text, name.span))
    }

    #[inline(never)]
    pub fn fire(
        &mut self,
        name: &Name,
        args: &[ast::Expr],
        delay: Option<&ast::Expr>,
        span: Span,
    ) -> Option<StmtKind> {
        let delay = delay.map_or(build::number(0.0, span), |delay| self.expect_count(delay));
        let Some(queue) = self.event_named(name) else {
            self.skip_call(args, span);
            return None;
        };
        let (kind, params) = (
            self.symbols.schema.events[queue].kind,
            self.symbols.as_params(&self.symbols.schema.events[queue].params),
        );
        let args = self.arguments(name, &params, false, args, span);
        let entity = self.enclosing(kind, name, OPEN_A_SCOPE)?;
        let is_eligible = self.is_eligible(
            &name.text,
            [&entity].into_iter().chain(&args).cloned().collect(),
            span,
        )?;
        Some(StmtKind::Command(
            Command::Fire(queue),
            [entity, is_eligible, delay].into_iter().chain(args).collect(),
        ))
    }
}
