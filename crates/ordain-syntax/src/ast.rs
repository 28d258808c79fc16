//! The syntax tree. Parts that could not be parsed are `Error` nodes or are left out.

use ecow::EcoString;

use crate::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: EcoString,
    pub span: Span,
}

/// A syntax tree, with the `# allow(code)` comments of its source, which suppress warnings.
#[derive(Debug)]
pub struct Parsed<T> {
    pub tree: T,
    pub allows: Vec<Allow>,
}

/// One code of a `# allow(code)` comment, and the statement or declaration that it covers.
#[derive(Debug)]
pub struct Allow {
    pub code: Name,
    pub covers: Span,
}

#[derive(Debug)]
pub enum Decl {
    Enum {
        name: Name,
        members: Vec<Member>,
    },
    Global(Field),
    Const {
        name: Name,
        ty: Option<Type>,
        value: Expr,
    },
    Fn {
        name: Name,
        params: Vec<Param>,
        result: Option<Type>,
        body: Expr,
    },
    Extern {
        name: Name,
        params: Vec<Param>,
        result: Type,
    },
    Kind(Kind),
    Setup {
        span: Span,
        body: Block,
    },
    Migrate {
        /// The version as it is written between the quotes.
        version: Name,
        body: Block,
    },
    Rule(Rule),
    Effect {
        name: Name,
        params: Vec<Param>,
        body: Block,
    },
    Modifier(Modifier),
    Reaction(Reaction),
    Event(Event),
    Action(Action),
    /// The block of an item, or what a mod does to an item.
    Item(Item),
    Test(Test),
    /// An `extend` declaration: the fields or members that a mod adds to a kind or an enum.
    Extend(Box<Decl>),
    /// The replacement of a declaration, and whether it calls `super`.
    Override(Box<Decl>, bool),
    Disable {
        what: Option<Name>,
        name: Name,
    },
    /// A declaration of which only the name could be parsed. Uses of the name cause no more errors.
    Broken(Name),
}

#[derive(Debug)]
pub struct Member {
    pub name: Name,
    /// The member's earlier names, declared with `was`, by which older saves know it.
    pub was: Vec<Name>,
}

#[derive(Debug)]
pub struct Kind {
    pub name: Name,
    /// The kind's earlier names, declared with `was`, by which older saves know it.
    pub was: Vec<Name>,
    pub fields: Vec<Field>,
    pub derived: Vec<(Name, Expr)>,
    pub keys: Vec<(Span, Vec<Name>)>,
    /// The names of the fields that are marked `override`.
    pub overrides: Vec<Name>,
    /// Empty unless it is declared as `content`. Each `extend content` adds one more.
    pub logic: Vec<Logic>,
}

/// What items do. Some content has it for all its items, and each item may have its own.
#[derive(Debug, Default)]
pub struct Logic {
    pub title: Option<Expr>,
    pub methods: Vec<Method>,
    /// The names of the functions and effects that have a syntax error in their heads.
    pub broken: Vec<Name>,
    pub modifiers: Vec<Modifier>,
}

/// A function or an effect of an item.
#[derive(Debug)]
pub struct Method {
    pub name: Name,
    pub params: Vec<Param>,
    pub body: MethodBody,
    pub calls_super: bool,
}

#[derive(Debug)]
pub enum MethodBody {
    /// The type of the result, if it is written, and the formula.
    Formula(Option<Type>, Expr),
    Statements(Block),
}

#[derive(Debug)]
pub struct Item {
    pub change: ItemChange,
    pub content: Name,
    pub name: Name,
    /// The item's earlier names.
    pub was: Vec<Name>,
    pub values: Vec<ItemLine>,
    pub logic: Logic,
}

/// A line of an item's block that sets or changes a field, such as `cost["iron"] += 10%`.
#[derive(Debug)]
pub struct ItemLine {
    pub field: Name,
    pub key: Option<Expr>,
    pub op: AssignOp,
    pub value: Expr,
    pub percent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemChange {
    Declare,
    Extend,
    Override,
    Disable,
}

#[derive(Debug)]
pub struct Action {
    pub name: Name,
    pub params: Vec<Param>,
    /// The `from` of each parameter.
    pub ranges: Vec<Option<Expr>>,
    /// `None` for an action of the whole world.
    pub subject: Option<Subject>,
    pub filter: Option<Expr>,
    pub title: Option<Expr>,
    pub weight: Option<Expr>,
    pub requirements: Vec<Expr>,
    pub body: Block,
    /// The `extend action` blocks of mods, which hold only `let`s and requirements.
    pub extensions: Vec<Action>,
}

/// How `take` picks one of the open offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Any,
    Best,
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    /// `None` only for a global whose type is inferred from its default.
    pub ty: Option<Type>,
    /// The enum or content kind named after `by`. The field has one value for each of its members.
    pub by: Option<Name>,
    pub default: Option<Expr>,
    pub low: Option<Expr>,
    pub high: Option<Expr>,
    pub is_stat: bool,
    /// The parameters of a stat of a situation.
    pub params: Vec<Param>,
    /// Whether the entity has the modifiers of the items in this field.
    pub is_held: bool,
    /// The field's earlier names, declared with `was`, by which older saves know it.
    pub was: Vec<Name>,
}

#[derive(Debug)]
pub struct Param {
    pub name: Name,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Named(Name),
    Decimal(f64),
    Parent { kind: Name, optional: bool },
    List(Box<Type>),
    Set { element: Name, is_mutual: bool },
    Error,
}

#[derive(Debug)]
pub struct Rule {
    pub name: Name,
    pub period: Option<Expr>,
    pub after: Vec<Name>,
    pub before: Vec<Name>,
    pub body: Block,
}

/// The entity that a modifier, a reaction or an event is about.
#[derive(Debug)]
pub struct Subject {
    pub kind: Name,
    pub name: Option<Name>,
}

#[derive(Debug)]
pub struct Modifier {
    pub name: Name,
    pub params: Vec<Param>,
    pub subject: Subject,
    pub stacks: Option<Expr>,
    /// The `while`.
    pub condition: Option<Expr>,
    /// For a modifier `on every Kind`: its `where`, or a literal `true`.
    pub standing: Option<Expr>,
    /// The place of the word `unique`, if it is there.
    pub unique: Option<Span>,
    pub title: Option<Expr>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Reaction {
    /// From `on` to the end of the trigger.
    pub span: Span,
    pub trigger: Trigger,
    /// The name for the key, in `on Town.stock[good] changed`.
    pub key: Option<Name>,
    /// The entity that the reaction is about, or `None` if it reacts to a global.
    pub subject: Option<Subject>,
    pub filter: Option<Expr>,
    pub body: Block,
}

#[derive(Debug)]
pub enum Trigger {
    Changed(Name),
    Spawn,
    Destroy,
}

#[derive(Debug)]
pub struct Event {
    pub name: Name,
    pub params: Vec<Param>,
    /// The entity that the event happens to, or `None` for an event of the whole world.
    pub subject: Option<Subject>,
    pub filter: Option<Expr>,
    pub mean: Option<Expr>,
    pub once: Option<Once>,
    pub title: Option<Expr>,
    /// The statements that run before an option is chosen.
    pub body: Block,
    pub options: Vec<EventOption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Once {
    PerWorld,
    PerEntity,
}

#[derive(Debug)]
pub struct EventOption {
    pub name: Name,
    pub text: Option<Expr>,
    pub filter: Option<Expr>,
    pub weight: Option<Expr>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Test {
    pub name: Name,
    pub with_data: bool,
    pub body: Block,
}

pub type Block = Vec<Stmt>;

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// The span of the statement, without its block.
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Assign {
        target: Expr,
        op: AssignOp,
        value: Expr,
        percent: bool,
    },
    Let {
        name: Name,
        value: Expr,
    },
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Block,
    },
    Repeat {
        count: Expr,
        body: Block,
    },
    Scope {
        set: Box<Set>,
        ensure: bool,
        body: Block,
    },
    /// `owner` is the item in `item.effect(args)`.
    Call {
        owner: Option<Expr>,
        name: Name,
        args: Vec<Expr>,
    },
    Take {
        name: Name,
        args: Vec<Expr>,
    },
    /// `take any` or `take best`. If `among` is empty, all the entity's actions count.
    TakeOne {
        pick: Pick,
        among: Vec<Name>,
    },
    Spawn {
        kind: Name,
        name: Option<Name>,
        fields: Vec<(Name, Expr)>,
    },
    Destroy,
    Log(Expr),
    Emit {
        name: Name,
        args: Vec<Expr>,
    },
    Attach {
        name: Name,
        args: Vec<Expr>,
        ticks: Option<Expr>,
    },
    Detach(Name),
    Fire {
        name: Name,
        args: Vec<Expr>,
        delay: Option<Expr>,
    },
    Transfer {
        amount: Expr,
        from: Expr,
        to: Expr,
    },
    Advance(Option<Expr>),
    Expect(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOp {
    Set,
    Add,
    Sub,
    Mul,
    Div,
}

/// A source of elements with its clauses, as in `Pop where size > 0`. It is the head of a scope
/// statement, or an expression.
#[derive(Debug)]
pub struct Set {
    pub every: bool,
    pub source: Expr,
    pub name: Option<Name>,
    pub by: Option<Name>,
    pub filter: Option<Expr>,
    pub order: Option<Expr>,
    pub descending: bool,
    pub limit: Option<Expr>,
    pub one_by_one: Option<Span>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(f64),
    Dice {
        count: f64,
        faces: f64,
    },
    Bool(bool),
    Text(EcoString),
    /// Text with interpolated `{…}` expressions. The literal pieces between them are `Text` nodes.
    Template(Vec<Expr>),
    None,
    It,
    Name(EcoString),
    List(Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Left-associative operators of one precedence, kept flat so a long sum is not a deep tree.
    Chain(Box<Expr>, Vec<(BinaryOp, Expr)>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Vec<Expr>),
    Call(Name, Vec<Expr>),
    /// `owner.name(args)`: a function of an item, or a stat with parameters.
    Method(Box<Expr>, Name, Vec<Expr>),
    /// `condition else "reason"`.
    Reason(Box<[Expr; 2]>),
    Set(Box<Set>),
    /// The body of a function: some `let`s, and then one formula.
    Let(Vec<(Name, Expr)>, Box<Expr>),
    Match(Box<Match>),
    Error,
}

#[derive(Debug)]
pub struct Match {
    pub subject: Expr,
    pub arms: Vec<Arm>,
    /// The value after `else =>`.
    pub otherwise: Option<Expr>,
    /// Whether an arm failed to parse. If so, a case that seems to be missing may be in that arm.
    pub is_broken: bool,
}

#[derive(Debug)]
pub struct Arm {
    pub patterns: Vec<Expr>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    Xor,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    Range,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
}
