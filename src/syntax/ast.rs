//! The tree that the parser builds.

use std::sync::Arc;

use super::Span;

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
    Bind(Pattern, Expr),
    /// `name += expr` and its kin; the expression is the whole new value.
    Update(Name, Expr),
    Def(Name, Arc<Lambda>),
    For(Pattern, Expr, Vec<Statement>),
    While(Expr, Vec<Statement>),
    Command(Command),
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
    Double(f64),
    Bool(bool),
    Str(String),
    /// A String too, but `split` takes it as it is, not as a regex.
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
    Binary(Operator, Expr),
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LambdaForm {
    Arrow,
    Underscores,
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
}

impl Operator {
    /// Each operator, its spelling, and its precedence: higher binds tighter, and `|>` has 0.
    const TABLE: [(Operator, &str, u8); 19] = [
        (Operator::Multiply, "*", 8),
        (Operator::Divide, "/", 8),
        (Operator::Remainder, "%", 8),
        (Operator::Add, "+", 7),
        (Operator::Subtract, "-", 7),
        (Operator::Concat, "++", 7),
        (Operator::Arrow, "->", 7),
        (Operator::Append, ":+", 6),
        (Operator::Less, "<", 5),
        (Operator::LessOrEqual, "<=", 5),
        (Operator::Greater, ">", 5),
        (Operator::GreaterOrEqual, ">=", 5),
        (Operator::Equal, "==", 4),
        (Operator::NotEqual, "!=", 4),
        (Operator::And, "&&", 3),
        (Operator::Or, "||", 2),
        (Operator::To, "to", 1),
        (Operator::Until, "until", 1),
        (Operator::By, "by", 1),
    ];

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
