//! The tree that the parser builds.

use std::sync::Arc;

use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Expr(Expr),
    Bind(Pattern, Expr, Keyword),
    /// `name += expr` and its kin; the expression is the whole new value.
    Update(Name, Expr),
    Def(Name, Arc<Lambda>),
    For(Pattern, Expr, Vec<Statement>),
    While(Expr, Vec<Statement>),
    Command(Command),
    /// The members of `object X`, whose names have become `X.name`.
    Object(Name, Vec<Statement>),
}

/// What stands before a binding. With a keyword it makes a new name, and without one it may change an outer one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Absent,
    Val,
    Var,
}

/// A type as it is written, without its package.
#[derive(Clone, Debug)]
pub enum Type {
    Named(String, Vec<Type>),
    Tuple(Vec<Type>),
    Function(Vec<Type>, Box<Type>),
}

impl Type {
    pub fn of(name: &str, arguments: impl Into<Vec<Type>>) -> Type {
        Type::Named(name.into(), arguments.into())
    }

    /// Whether it is this name, with no arguments.
    pub fn is(&self, name: &str) -> bool {
        matches!(self, Type::Named(own, parts) if own == name && parts.is_empty())
    }
}

/// A member of an object, without the object's name.
pub fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

#[derive(Clone, Debug)]
pub struct Command {
    pub name: Name,
    pub args: Vec<Expr>,
    /// The arguments of a command that takes words and file names, not expressions.
    pub words: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// `s"…"`, as its pieces of text and code.
    Interpolation(Vec<Expr>),
    Name(String),
    /// A `_` that no call argument has made into a parameter.
    Hole,
    Tuple(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// A value and what is done to it, left to right. Flat, so that a long pipeline is not deep.
    Chain(Box<Expr>, Vec<Link>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Block(Vec<Statement>),
    Lambda(Arc<Lambda>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Int(i64),
    Long(i64),
    Float(f32),
    /// With the text that it is written as.
    Double(f64, String),
    Bool(bool),
    Str(String),
    /// `split` takes it as it is, not as a regex.
    Char(String),
    None,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub kind: LinkKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    /// `.name`
    Member(Name),
    /// `|> name`
    Pipe(Name),
    /// `(a, b)` or `{ x => … }`
    Call(Vec<Argument>),
    /// For `a :: b` and its kin, the chain is `b` and the link holds `a`.
    Binary(Operator, Expr),
    /// `: Type`
    Ascribe(Type),
    /// `[A, B]`
    Types(Vec<Type>),
    /// `match { … }`
    Match(Vec<Case>),
}

#[derive(Clone, Debug)]
pub struct Case {
    pub pattern: CasePattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// A pattern that a value may fail to fit.
#[derive(Clone, Debug)]
pub struct CasePattern {
    pub kind: CaseKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum CaseKind {
    Ignore,
    Bind(Name),
    /// A name with a capital or in backticks: the value that it stands for, or else a new name.
    Known(Name),
    Equal(Expr),
    Tuple(Vec<CasePattern>),
    /// `Some(x)`, `List(a, b)`, `Sale(shop, _)`, and `a :: b` with the name `::`.
    Extract(Name, Vec<CasePattern>),
    Either(Vec<CasePattern>),
    /// `name @ pattern`
    Named(Name, Box<CasePattern>),
    Typed(Box<CasePattern>, Type),
    /// `_*`
    Rest,
}

impl CasePattern {
    /// The names that it is sure to bind.
    pub fn names(&self) -> Vec<&Name> {
        match &self.kind {
            CaseKind::Bind(name) => vec![name],
            CaseKind::Named(name, inner) => [vec![name], inner.names()].concat(),
            CaseKind::Typed(inner, _) => inner.names(),
            CaseKind::Tuple(parts) | CaseKind::Extract(_, parts) => parts.iter().flat_map(CasePattern::names).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Lambda {
    /// `(a, b)` takes two arguments or one pair, whichever the caller has.
    pub pattern: Pattern,
    pub body: Expr,
    pub form: LambdaForm,
    pub written: Written,
}

/// What a function says besides its parameters' names and its body.
#[derive(Clone, Debug, Default)]
pub struct Written {
    pub types: Vec<(Name, Type)>,
    pub defaults: Vec<(Name, Expr)>,
    /// How many parameters each list after the first has.
    pub later_lists: Vec<usize>,
    pub result: Option<Type>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LambdaForm {
    Arrow,
    Underscores,
    /// `{ case … }`: the body matches the one parameter, and several arguments come as a tuple.
    Cases,
    /// That of the case class with this name. Its parameters are the fields.
    Constructor(String),
    /// That of a class which extends Partitioner. Its body is a block of the members.
    Partitioner {
        name: String,
        is_case_class: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(Name),
    Ignore(Span),
    Tuple(Vec<Pattern>, Span),
}

impl Pattern {
    pub fn span(&self) -> Span {
        match self {
            Pattern::Name(Name { span, .. }) | Pattern::Ignore(span) | Pattern::Tuple(_, span) => *span,
        }
    }

    pub fn names(&self) -> Vec<&Name> {
        match self {
            Pattern::Name(name) => vec![name],
            Pattern::Ignore(_) => Vec::new(),
            Pattern::Tuple(parts, _) => parts.iter().flat_map(Pattern::names).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    Concat,
    Arrow,
    Append,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    To,
    Until,
    By,
    Cons,
    ConsAll,
    Prepend,
    Remove,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftInZeros,
}

impl Operator {
    /// Each operator, its spelling, and its precedence: higher binds tighter, and `|>` has 0.
    const TABLE: [(Operator, &str, u8); 29] = [
        (Operator::Multiply, "*", 9),
        (Operator::Divide, "/", 9),
        (Operator::Remainder, "%", 9),
        (Operator::Add, "+", 8),
        (Operator::Subtract, "-", 8),
        (Operator::Concat, "++", 8),
        (Operator::Arrow, "->", 8),
        (Operator::Append, ":+", 7),
        (Operator::Less, "<", 6),
        (Operator::LessOrEqual, "<=", 6),
        (Operator::Greater, ">", 6),
        (Operator::GreaterOrEqual, ">=", 6),
        (Operator::Equal, "==", 5),
        (Operator::NotEqual, "!=", 5),
        (Operator::And, "&&", 4),
        (Operator::Or, "||", 2),
        (Operator::To, "to", 1),
        (Operator::Until, "until", 1),
        (Operator::By, "by", 1),
        (Operator::Cons, "::", 7),
        (Operator::ConsAll, ":::", 7),
        (Operator::Prepend, "+:", 8),
        (Operator::Remove, "--", 8),
        (Operator::BitAnd, "&", 4),
        (Operator::BitOr, "|", 2),
        (Operator::BitXor, "^", 3),
        (Operator::ShiftLeft, "<<", 6),
        (Operator::ShiftRight, ">>", 6),
        (Operator::ShiftInZeros, ">>>", 6),
    ];

    /// One that ends in a colon is a method of its right side.
    pub fn groups_right(self) -> bool {
        self.symbol().ends_with(':')
    }

    pub fn spelt(text: &str) -> Option<Operator> {
        Operator::TABLE.iter().find(|entry| entry.1 == text).map(|entry| entry.0)
    }

    pub fn symbol(self) -> &'static str {
        Operator::TABLE[self as usize].1
    }

    pub fn precedence(self) -> u8 {
        Operator::TABLE[self as usize].2
    }
}

impl Lambda {
    /// Those of `{ case … }`.
    pub fn cases(&self) -> Option<&[Case]> {
        let (LambdaForm::Cases, ExprKind::Chain(_, links)) = (&self.form, &self.body.kind) else { return None };
        if let [Link { kind: LinkKind::Match(cases), .. }] = &links[..] { Some(cases) } else { None }
    }

    /// The statements of its body, if that is a block.
    pub fn members(&self) -> &[Statement] {
        if let ExprKind::Block(statements) = &self.body.kind { statements } else { &[] }
    }

    pub fn parameters(&self) -> &[Pattern] {
        if let Pattern::Tuple(parts, _) = &self.pattern { parts } else { std::slice::from_ref(&self.pattern) }
    }
}
