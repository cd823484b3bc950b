//! Making a value of a case class, which is a record with a name.

use crate::check::arg::{Arg, Given};
use crate::check::records::fields_of;
use crate::check::{Checker, expect, record, required};
use crate::data::Type;
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;
use crate::syntax::ast::{Lambda, Name, unqualified};

impl Checker<'_> {
    pub(in crate::check) fn construct(
        &mut self,
        class: &str,
        lambda: &Lambda,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Result<Expr> {
        let names: Vec<&Name> = lambda.pattern.names();
        crate::check::hints::check_repeated_names(&lambda.pattern)?;
        let mut steps = Vec::new();
        // As a function of rows, it takes a tuple of its fields.
        if let [Arg { name: None, given: Given::Value(only) }] = &args[..]
            && names.len() > 1
            && only.ty.required().fields().len() == names.len()
        {
            let whole = self.named(required(only.clone()), &mut steps);
            args = fields_of(&whole).into_iter().map(|(_, field)| Arg::checked(field)).collect();
        }
        let mut args = self.with_defaults(lambda, args)?;
        let listed = || names.iter().map(|name| unqualified(&name.text)).collect::<Vec<_>>().join(", ");
        if args.len() != names.len() {
            let error =
                Diagnostic::error(format!("{class} has {}, but gets {}", counted(names.len(), "field"), args.len()));
            return Err(error.at(span, "here").help(format!("write {class}({})", listed())));
        }
        let mut fields = Vec::new();
        for name in &names {
            let at =
                args.iter().position(|arg| arg.is_for(name)).or_else(|| args.iter().position(|arg| arg.name.is_none()));
            let label = unqualified(&name.text);
            let Some(at) = at else {
                let error = Diagnostic::error(format!("{class} needs its field `{label}`"));
                return Err(error.at(span, "here").help(format!("its fields are {}", listed())));
            };
            let mut value = args.remove(at).into_value()?;
            if let Some((_, written)) = lambda.written.types.iter().find(|(own, _)| own.text == name.text) {
                // A class has one type, whatever it is made from. Only a part that names no type follows the value.
                let declared = self.meaning_for(&Type::Nothing, written);
                let ty = if declared.contains(&|part| *part == Type::Nothing) {
                    self.meaning_for(&value.ty, written)
                } else {
                    declared
                };
                value = if ty.is_number() { self.code_of_char(value)? } else { value };
                value = expect(self.beside(value, &ty)?, &ty, &format!("the `{label}` of a {class}"))?;
            }
            fields.push((label.to_string(), value));
        }
        let mut made = record(fields, span);
        made.ty = made.ty.of_class(class);
        Ok(Expr::block(steps, self.lifted(made)))
    }
}
