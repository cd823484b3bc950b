//! Names as variables. A name may change its type from line to line, and a variable may not.

use std::collections::HashMap;

use crate::check::{Binding, Scope};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op};
use crate::interpreter::rebound_type;
use crate::spark::program::{Target, Variable, VariableId};
use crate::syntax::ast::{Name, Pattern, unqualified};

#[derive(Default)]
pub struct Variables {
    pub all: Vec<Variable>,
    pub scope: Scope,
    /// The scope around the innermost loop or branch.
    pub outer: Option<Scope>,
    /// Variables, by where they are bound, that a loop or branch gives a wider type, as in `best = None`.
    pub wider: HashMap<Span, Type>,
    /// One of those was found late, so the script must be checked again.
    pub has_widened: bool,
}

impl Variables {
    /// A variable that no name refers to yet.
    pub fn add(&mut self, name: &str, ty: Type, span: Span) -> VariableId {
        self.all.push(Variable { name: unqualified(name).into(), ty, span, is_read: false, is_reassigned: false });
        self.all.len() - 1
    }

    /// `value` is what is known of it now. That only serves to find files for sampling.
    pub fn name(&mut self, name: &str, id: VariableId, value: Option<Value>) {
        self.scope.insert(name.into(), Binding::Variable(id, self.all[id].ty.clone(), value));
    }

    pub fn read(&self, id: VariableId, span: Span) -> Expr {
        Expr::new(Op::Variable(id), Vec::new(), self.all[id].ty.clone(), span)
    }

    pub fn note_reads(&mut self, expr: &Expr) {
        if let Op::Variable(id) = expr.op {
            self.all[id].is_read = true;
        }
        expr.args.iter().for_each(|arg| self.note_reads(arg));
    }

    /// Which function a name stands for cannot depend on whether a block ran.
    pub fn check_is_no_outer_function(&self, name: &Name, becomes_one: bool) -> Result<()> {
        match self.outer.as_ref().and_then(|outer| outer.get(&name.text)) {
            Some(old) if becomes_one || matches!(old, Binding::Function(..)) => {
                let error = Diagnostic::error(format!(
                    "on Spark, a loop or branch cannot change what the function `{}` is",
                    name.text
                ));
                Err(error.at(name.span, "this name is bound outside").help("use a new name"))
            }
            _ => Ok(()),
        }
    }

    /// The variable that binding `name` to a `ty` assigns to, unless it needs a new one.
    pub fn assigned(&mut self, name: &Name, ty: &Type) -> Result<Option<VariableId>> {
        self.check_is_no_outer_function(name, false)?;
        let Some(&Binding::Variable(id, ..)) = self.scope.get(&name.text) else { return Ok(None) };
        let is_outer = matches!(self.outer.as_ref().and_then(|outer| outer.get(&name.text)), Some(Binding::Variable(outer, ..)) if *outer == id);
        let variable = &mut self.all[id];
        if is_outer {
            let kept = match (&variable.ty, rebound_type(name, &variable.ty, ty)?) {
                (Type::Rdd(old), Type::Rdd(new)) => old.join(&new).unwrap_or(Type::Nothing).rdd(),
                (_, kept) => kept,
            };
            if kept != variable.ty {
                self.wider.insert(variable.span, kept.clone());
                (variable.ty, self.has_widened) = (kept, true);
            }
        } else if variable.ty != *ty {
            return Ok(None);
        }
        variable.is_reassigned = true;
        Ok(Some(id))
    }

    /// New variables for the names of `pattern`, and the type that its value must be given.
    pub fn declare(&mut self, pattern: &Pattern, ty: &Type, value: Option<&Value>) -> (Target, Type) {
        match pattern {
            Pattern::Ignore(_) => (Target::Ignored, ty.clone()),
            Pattern::Name(name) => {
                let ty = self.wider.get(&name.span).unwrap_or(ty).clone();
                let id = self.add(&name.text, ty.clone(), name.span);
                self.name(&name.text, id, value.cloned());
                (Target::Variable(id), ty)
            }
            Pattern::Tuple(patterns, _) => {
                let part = |(at, part)| {
                    self.declare(
                        part,
                        ty.required().fields().get(at).unwrap_or(&Type::Nothing),
                        value.map(|value| value.field(at)),
                    )
                };
                let (parts, types): (Vec<Target>, Vec<Type>) = patterns.iter().enumerate().map(part).unzip();
                let ty = match ty.required() {
                    Type::Record(names, _) => Type::Record(names.clone(), types.into()),
                    _ => Type::Tuple(types.into()),
                };
                (Target::Parts(ty.clone(), parts), ty)
            }
        }
    }
}
