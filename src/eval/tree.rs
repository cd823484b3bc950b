//! A checked expression: every name resolved, every conversion explicit.

use std::sync::{Arc, OnceLock};

use crate::data::{Column, Decimal, Lookup, Type, Value};
use crate::diagnostic::Span;
use crate::library::{Body, Call, Signature, Tag};

/// Where a parameter or a block's name is kept while an expression runs.
pub type Slot = usize;

#[derive(Clone)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum Op {
    Const(Arc<Constant>),
    /// A variable whose value is not known yet. It is only ever checked, not run.
    Unknown,
    Local(Slot, Use),
    /// A top-level variable of a program that is being exported. Its argument is what is known of its value.
    Variable(usize),
    /// Makes a tuple or a record.
    Tuple,
    Field(usize),
    /// Condition, then, else. `&&` and `||` are made of this.
    If,
    /// Each slot is set to its argument, in order; the argument left over is the result.
    Block(Vec<Slot>),
    /// Moves its argument to this expression's type. Most such moves change only a column's form.
    Convert {
        changes_values: bool,
    },
    Call(&'static Signature),
    /// An argument that is a function. Its one argument is its body.
    Lambda(Vec<Slot>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Copy,
    /// Nothing reads this (part of the) variable later, so it can be moved and changed in place.
    Last,
}

pub struct Constant {
    pub value: Value,
    /// For a number that is written out: its exact value, which it has beside a Decimal.
    pub written: Option<Decimal>,
    /// It is the value of a name, and may be another the next time that its statement runs.
    pub is_named: bool,
    column: OnceLock<Column>,
    pub(super) table: OnceLock<Option<ConstantTable>>,
}

/// A constant map or list, made ready for looking up whole columns.
pub struct ConstantTable {
    pub keys: Lookup,
    /// A map's values, and a blank after them.
    pub values: Column,
}

impl Constant {
    fn new(value: Value, written: Option<Decimal>) -> Constant {
        Constant { value, written, is_named: false, column: OnceLock::new(), table: OnceLock::new() }
    }

    /// The value as a column of one row, made once however many batches ask.
    pub fn column(&self, ty: &Type) -> &Column {
        self.column.get_or_init(|| Column::from_values(ty, [&self.value]))
    }
}

impl Expr {
    pub fn new(op: Op, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
        Expr { op, args, ty, span }
    }

    pub fn constant(value: Value, ty: Type, span: Span) -> Expr {
        Expr::literal(value, None, ty, span)
    }

    pub fn literal(value: Value, written: Option<Decimal>, ty: Type, span: Span) -> Expr {
        Expr::new(Op::Const(Arc::new(Constant::new(value, written))), Vec::new(), ty, span)
    }

    pub fn named(value: Value, ty: Type, span: Span) -> Expr {
        Expr::new(Op::Const(Arc::new(Constant { is_named: true, ..Constant::new(value, None) })), Vec::new(), ty, span)
    }

    pub fn local(slot: Slot, ty: Type, span: Span) -> Expr {
        Expr::new(Op::Local(slot, Use::Copy), Vec::new(), ty, span)
    }

    pub fn block(steps: Vec<(Slot, Expr)>, result: Expr) -> Expr {
        if steps.is_empty() {
            return result;
        }
        let (ty, span) = (result.ty.clone(), result.span);
        let (slots, mut args): (Vec<Slot>, Vec<Expr>) = steps.into_iter().unzip();
        args.push(result);
        Expr::new(Op::Block(slots), args, ty, span)
    }

    /// Field `index` of this tuple or record. A field of an optional one is a cell.
    pub fn field(mut self, index: usize, span: Span) -> Expr {
        if self.ty.is_optional() && self.ty.element().is_optional() {
            let flat = self.ty.cell();
            self = self.converted(&flat);
        }
        let field = self.ty.required().fields().get(index).cloned().unwrap_or(Type::Nothing);
        let ty = if self.ty.is_optional() { field.optional() } else { field };
        Expr::new(Op::Field(index), vec![self], ty, span)
    }

    /// This expression as a `ty`, which its type must fit.
    pub fn converted(self, ty: &Type) -> Expr {
        if self.ty == *ty {
            return self;
        }
        // An operator converts an RDD's rows as it reads them.
        let (changes_values, span) = (!matches!(self.ty, Type::Rdd(_)) && self.ty.needs_conversion(ty), self.span);
        Expr::new(Op::Convert { changes_values }, vec![self], ty.clone(), span)
    }

    pub fn as_constant(&self) -> Option<&Value> {
        if let Op::Const(constant) = &self.op { Some(&constant.value) } else { None }
    }

    /// Whether it is a call of a function with this tag.
    pub fn calls(&self, tag: Tag) -> bool {
        matches!(self.op, Op::Call(function) if function.has(tag))
    }

    /// Whether it turns a cell or an Option into its value, which fails for None.
    pub fn unwraps(&self) -> bool {
        matches!(self.op, Op::Convert { .. }) && self.args[0].ty.is_optional() && !self.ty.is_optional()
    }

    /// What it converts, if it does, and else itself.
    pub fn unconverted(&self) -> &Expr {
        if let Op::Convert { .. } = self.op { self.args[0].unconverted() } else { self }
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Whether running it does anything but give a value.
    pub fn has_effects(&self) -> bool {
        self.any(&|expr| matches!(&expr.op, Op::Call(f) if matches!(f.body, Body::Effect(_) | Body::Operator(_))))
    }

    /// Whether it is a call that adds to an accumulator.
    pub fn is_an_addition(&self) -> bool {
        self.calls(Tag::AddsToCounter)
    }

    /// Whether its only effects are additions to accumulators, each made at most once.
    pub fn only_adds(&self) -> bool {
        match &self.op {
            Op::Lambda(_) => !self.has_effects(),
            Op::Call(f) if matches!(f.body, Body::Effect(_) | Body::Operator(_)) && !self.is_an_addition() => false,
            _ => self.args.iter().all(Expr::only_adds),
        }
    }

    /// Visits every part, children first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.args.iter_mut().for_each(|arg| arg.rewrite(change));
        change(self);
    }

    /// The slots that this node itself sets or reads.
    pub fn slots_mut(&mut self) -> &mut [Slot] {
        match &mut self.op {
            Op::Local(slot, _) => std::slice::from_mut(slot),
            Op::Block(slots) | Op::Lambda(slots) => slots,
            _ => &mut [],
        }
    }

    /// If this only picks a part of the variable in `root`, perhaps through other names: that part's path.
    pub fn path_from(&self, root: Slot) -> Option<Vec<usize>> {
        self.path_among(&mut vec![(root, Vec::new())])
    }

    /// As [`Expr::path_from`], given the paths of the slots that are known to be such parts.
    pub fn path_among(&self, known: &mut Vec<(Slot, Vec<usize>)>) -> Option<Vec<usize>> {
        match &self.op {
            Op::Local(slot, _) => known.iter().find(|entry| entry.0 == *slot).map(|entry| entry.1.clone()),
            Op::Field(index) => self.args[0].path_among(known).map(|path| [path, vec![*index]].concat()),
            Op::Call(function) if function.has(Tag::Identity) => self.args[0].path_among(known),
            Op::Block(slots) => {
                for (slot, value) in slots.iter().zip(&self.args) {
                    let path = value.path_among(known)?;
                    known.push((*slot, path));
                }
                self.args[slots.len()].path_among(known)
            }
            _ => None,
        }
    }

    /// For `a._1._2` and the like: the variable, and the fields from the outside in.
    pub fn place(&self) -> Option<(Slot, Vec<usize>)> {
        match self.op {
            Op::Local(slot, _) => Some((slot, Vec::new())),
            Op::Field(index) => {
                let (slot, mut path) = self.args[0].place()?;
                path.push(index);
                Some((slot, path))
            }
            _ => None,
        }
    }
}

impl Call for Expr {
    fn argument(&self, at: usize) -> &Type {
        &self.args[at].ty
    }

    fn given(&self, at: usize) -> &Type {
        &self.args[at].unconverted().ty
    }

    fn constant(&self, at: usize) -> Option<&Value> {
        self.args[at].unconverted().as_constant()
    }

    fn result(&self) -> &Type {
        &self.ty
    }
}
