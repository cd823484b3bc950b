//! Where the same text means something else in Scala. It gets Scala's meaning, or keeps its own with a warning.

use crate::check::Checker;
use crate::check::scope::{Binding, Scope};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op};
use crate::library::{Action, Body, Operator as RddOperator};
use crate::syntax::ast::{Name, Operator};

/// What an Option has of its own in Scala, as the list of its one value or none.
const OF_OPTIONS: [&str; 14] = [
    "isEmpty",
    "nonEmpty",
    "size",
    "contains",
    "toList",
    "toSeq",
    "toArray",
    "iterator",
    "foreach",
    "forall",
    "head",
    "headOption",
    "mkString",
    "count",
];

/// Whether it is the `sum` of an RDD of Ints, which Spark would give as a Double.
pub fn is_int_sum(expr: &Expr) -> bool {
    match &expr.op {
        Op::Call(function) => {
            expr.ty == Type::Int && matches!(function.body, Body::Operator(RddOperator::Action(Action::Sum)))
        }
        Op::Block(_) => expr.args.last().is_some_and(is_int_sum),
        _ => false,
    }
}

fn sum_mark(name: &str) -> String {
    format!("`sum {name}")
}

/// Records whether a top-level name holds such a sum.
pub fn note_sum(scope: &mut Scope, name: &str, is_sum: bool) {
    if is_sum {
        scope.insert(sum_mark(name), Binding::Unchecked);
    } else {
        scope.remove(&sum_mark(name));
    }
}

impl Checker<'_> {
    /// Notes it if `name` is a top-level one that holds such a sum.
    pub(in crate::check) fn note_reading(&mut self, value: &Expr, name: &Name) {
        if value.ty == Type::Int
            && !matches!(value.op, Op::Local(..))
            && self.top_level().contains_key(&sum_mark(&name.text))
        {
            self.named_sums.insert(name.span);
        }
    }

    pub(in crate::check) fn holds_int_sum(&self, expr: &Expr) -> bool {
        match &expr.op {
            Op::Local(slot, _) => self.int_sums.contains(slot),
            Op::Const(_) | Op::Variable(_) => self.named_sums.contains(&expr.span),
            Op::Call(function) if ["+", "-", "*"].contains(&function.name) => {
                expr.ty == Type::Int && expr.args.iter().any(|arg| self.holds_int_sum(arg))
            }
            _ => is_int_sum(expr),
        }
    }

    /// The operands of an operator, with each Char as its code where that is meant.
    pub(in crate::check) fn with_scalas_meaning(
        &mut self,
        operator: Operator,
        operands: Vec<Expr>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let is = |ty: Type| operands.iter().filter(|side| *side.ty.required() == ty).count();
        let (chars, has_number) = (is(Type::Char), operands.iter().any(|side| side.ty.is_number()));
        let as_codes = match operator {
            Operator::Divide if is(Type::Int) == 2 && operands.iter().any(|side| self.holds_int_sum(side)) => {
                let warning = Diagnostic::warning(
                    "the sum of an RDD of Ints is an Int here, so this division drops its fraction",
                );
                self.warn(
                    warning.at(span, "Spark's sum is a Double").help("write sum.toDouble, or mean for an average"),
                );
                false
            }
            Operator::Add if chars == 2 => {
                self.keep_as_text("+ joins these Chars as text, where Scala adds their codes", span)
            }
            Operator::Multiply if has_number && *operands[0].ty.required() == Type::Char => {
                self.keep_as_text("* repeats this Char as text, where Scala multiplies its code", span)
            }
            Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Remainder => {
                chars == 2 || has_number
            }
            Operator::Add
            | Operator::Less
            | Operator::LessOrEqual
            | Operator::Greater
            | Operator::GreaterOrEqual
            | Operator::Equal
            | Operator::NotEqual => has_number,
            _ => false,
        };
        let code = |side: Expr| match side.ty.required() {
            Type::Char if as_codes => self.builtin("toInt", vec![side], span),
            _ => Ok(side),
        };
        operands.into_iter().map(code).collect()
    }

    /// Warns, and says that the operands are not to become codes.
    fn keep_as_text(&mut self, message: &str, span: Span) -> bool {
        self.warn(
            Diagnostic::warning(message).at(span, "here").help("write toString for the text, or toInt for the code"),
        );
        false
    }

    /// Whether the method is the option's own, as what it holds has none of that name.
    pub(super) fn is_options_own(&self, value: &Expr, method: &str) -> bool {
        value.ty.is_optional()
            && OF_OPTIONS.contains(&method)
            && !holds_items(&value.ty)
            && !self.has_method(method, &value.ty)
    }

    pub(super) fn warn_of_member(&mut self, value: &Expr, name: &Name) {
        let method = name.text.as_str();
        let warning = if method == "toFloat" && (value.ty.is_number() || value.ty.is_text()) {
            Diagnostic::warning("a Float is a Double here, so results may have more digits than Scala's")
                .help("write toDouble to say so")
        } else if ["toInt", "toLong", "toDouble"].contains(&method)
            && *value.ty.required() == Type::Char
            && value.as_constant().is_none()
        {
            Diagnostic::warning(format!("{method} of a Char is its code, as in Scala"))
                .help("for the digit that it shows, write asDigit")
        } else if value.ty.is_optional()
            && OF_OPTIONS.contains(&method)
            && holds_items(&value.ty)
            && is_scalas_option(value)
        {
            Diagnostic::warning(format!(
                "{method} looks at the {} inside this option, where Scala looks at the option",
                value.ty.required()
            ))
            .help(format!("write isDefined or map(…) for the option, and get.{method} for what it holds"))
        } else {
            return;
        };
        self.warn(warning.at(name.span, "here"));
    }
}

fn holds_items(option: &Type) -> bool {
    matches!(option.required(), Type::Str | Type::List(_) | Type::Map(..) | Type::Set(_))
}

/// A field of a file's row is no Option in any Scala program, and nor is what rddsh's own regex functions give.
fn is_scalas_option(value: &Expr) -> bool {
    match &value.op {
        Op::Field(_) => {
            let whole = value.args[0].ty.required();
            (!matches!(whole, Type::Record(..)) || whole.class().is_some()) && !value.args[0].ty.is_optional()
        }
        Op::Call(function) => !["extract", "captures"].contains(&function.name),
        _ => true,
    }
}
