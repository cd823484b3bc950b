//! Compiles a numeric fold's step to instructions over 64-bit registers.
//!
//! A value is a run of *leaves*: a number or Boolean is one, a Decimal two, a tuple is its fields' leaves,
//! and an option is a flag and then its content's. Anything else is one leaf that no instruction can read.

use super::arithmetic::{Arithmetic, to_words};
use crate::data::{NANO_SCALE, Type, Value};
use crate::eval::Function;
use crate::eval::{Expr, Op};
use crate::library::{Merge, Operation, Signature, Tag};

pub type Register = u8;

#[derive(Clone, Copy)]
pub enum Instruction {
    /// `to = a op b`
    Compute { op: Arithmetic, to: Register, a: Register, b: Register },
    /// The same for Decimals, each of which is in its register and the next.
    ComputeDecimals { op: Operation, to: Register, a: Register, b: Register },
    /// Each is a count, a mean and squared distances from it.
    MergeMoments { to: [Register; 3], a: [Register; 3], b: [Register; 3] },
    /// `to = if when { a } else { b }`
    Select { when: Register, to: Register, a: Register, b: Register },
    /// Fails if the flag says None.
    Require(Register),
    /// Skips so many instructions if the register holds this truth value.
    SkipIf(Register, bool, usize),
}

/// The state's leaves are in the first registers.
#[derive(Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// For each leaf of the folded value, its register, if it is a number.
    pub inputs: Vec<Option<Register>>,
    pub constants: Vec<(Register, u64)>,
    /// The registers that hold the new state's leaves.
    pub outputs: Vec<Register>,
    registers: usize,
}

type Leaves = Vec<Option<Register>>;

/// For a type whose values are Decimals of one scale, so that their digits say all.
pub fn fixed_scale(ty: &Type) -> Option<u16> {
    match ty.plain() {
        Type::Decimal(digits) => digits.is_fixed.then_some(digits.scale),
        other => (*other == Type::NanoTimestamp).then_some(NANO_SCALE),
    }
}

/// Whether each leaf of the type is a number.
pub fn leaf_kinds(ty: &Type) -> Vec<bool> {
    match ty.plain() {
        Type::Int | Type::Long | Type::Float | Type::Double | Type::Bool | Type::Date | Type::Timestamp => vec![true],
        exact if fixed_scale(exact).is_some() => vec![true; 2],
        Type::Cell(inner) | Type::Option(inner) => [vec![true], leaf_kinds(inner)].concat(),
        Type::Unit | Type::Nothing | Type::Tuple(_) | Type::Record(..) => {
            ty.fields().iter().flat_map(leaf_kinds).collect()
        }
        _ => vec![false],
    }
}

impl Program {
    pub fn compile(step: &Function) -> Option<Program> {
        let mut program = Program::default();
        let mut slots = vec![Leaves::new(); step.slots];
        for (slot, ty) in slots.iter_mut().zip(&step.parameters) {
            for is_number in leaf_kinds(ty) {
                slot.push(if is_number { Some(program.register()?) } else { None });
            }
        }
        if slots[0].contains(&None)
            || step.parameters.iter().any(|ty| ty.contains(&|ty| matches!(ty, Type::Broadcast(_))))
        {
            return None;
        }
        program.inputs = slots[1].clone();
        program.outputs = program.expr(&step.body, &mut slots)?.into_iter().collect::<Option<_>>()?;
        Some(program)
    }

    fn register(&mut self) -> Option<Register> {
        self.registers += 1;
        Register::try_from(self.registers - 1).ok()
    }

    fn constant(&mut self, bits: u64) -> Option<Register> {
        let register = self.register()?;
        self.constants.push((register, bits));
        Some(register)
    }

    fn compute(&mut self, op: Arithmetic, a: Register, b: Register) -> Option<Register> {
        let to = self.register()?;
        self.instructions.push(Instruction::Compute { op, to, a, b });
        Some(to)
    }

    fn expr(&mut self, expr: &Expr, slots: &mut [Leaves]) -> Option<Leaves> {
        let args = &expr.args;
        Some(match &expr.op {
            Op::Const(constant) => self.value(&constant.value, &expr.ty)?,
            Op::Local(slot, _) => slots[*slot].clone(),
            Op::Tuple => args.iter().map(|arg| self.expr(arg, slots)).collect::<Option<Vec<_>>>()?.concat(),
            Op::Field(index) if !args[0].ty.fields().is_empty() => {
                let before = args[0].ty.fields()[..*index].iter().map(|ty| leaf_kinds(ty).len()).sum();
                self.expr(&args[0], slots)?.into_iter().skip(before).take(leaf_kinds(&expr.ty).len()).collect()
            }
            Op::Block(bound) => {
                for (slot, value) in bound.iter().zip(args) {
                    slots[*slot] = self.expr(value, slots)?;
                }
                self.expr(&args[bound.len()], slots)?
            }
            Op::Convert { .. } => {
                let leaves = self.expr(&args[0], slots)?;
                self.convert(&leaves, &args[0].ty, &expr.ty)?
            }
            Op::If => self.branch(args, slots)?,
            Op::Call(signature) if signature.has(Tag::IsDefined) => self.expr(&args[0], slots)?[..1].to_vec(),
            Op::Call(signature) if signature.has(Tag::Get) => {
                let leaves = self.expr(&args[0], slots)?;
                self.instructions.push(Instruction::Require(leaves[0]?));
                leaves[1..].to_vec()
            }
            Op::Call(signature) if signature.merge() == Some(Merge::Moments) => {
                let mut side =
                    |at: usize| Vec::try_into(self.expr(&args[at], slots)?.into_iter().collect::<Option<_>>()?).ok();
                let (a, b, to) = (side(0)?, side(1)?, [self.register()?, self.register()?, self.register()?]);
                self.instructions.push(Instruction::MergeMoments { to, a, b });
                to.map(Some).into()
            }
            Op::Call(signature) => self.call(signature, expr, slots)?,
            _ => return None,
        })
    }

    fn call(&mut self, signature: &Signature, call: &Expr, slots: &mut [Leaves]) -> Option<Leaves> {
        let (operation, operand) = (signature.operation()?, &call.args[0].ty);
        let operands: Leaves = call.args.iter().map(|arg| self.expr(arg, slots)).collect::<Option<Vec<_>>>()?.concat();
        if let Some(scale) = fixed_scale(operand) {
            let is_known = !matches!(operation, Operation::Multiply);
            if !is_known || call.args.iter().any(|arg| fixed_scale(&arg.ty) != Some(scale)) {
                return None;
            }
            let to = [Some(self.register()?), Some(self.register()?)];
            let (a, b) = (operands[0]?, (*operands.get(2)?)?);
            self.instructions.push(Instruction::ComputeDecimals { op: operation, to: to[0]?, a, b });
            return Some(to[..leaf_kinds(&call.ty).len()].to_vec());
        }
        let result = self.compute(Arithmetic::of(operation, operand)?, (*operands.first()?)?, (*operands.last()?)?)?;
        Some(vec![Some(if call.ty == Type::Float {
            self.compute(Arithmetic::RoundToFloat, result, result)?
        } else {
            result
        })])
    }

    fn value(&mut self, value: &Value, ty: &Type) -> Option<Leaves> {
        Some(match ty.plain() {
            Type::Int | Type::Long | Type::Date | Type::Timestamp => vec![Some(self.constant(value.int() as u64)?)],
            Type::Float | Type::Double => vec![Some(self.constant(value.double().to_bits())?)],
            exact if fixed_scale(exact).is_some() => {
                let [low, high] = to_words(value.decimal().unscaled());
                vec![Some(self.constant(low)?), Some(self.constant(high)?)]
            }
            Type::Bool => vec![Some(self.constant(value.is_true().into())?)],
            Type::Cell(inner) | Type::Option(inner) => {
                let flag = self.constant((!value.is_none()).into())?;
                [vec![Some(flag)], self.value(&value.clone().into_held(), inner)?].concat()
            }
            Type::Unit | Type::Tuple(_) | Type::Record(..) => {
                let fields = ty.fields().iter().enumerate().map(|(at, ty)| self.value(value.field(at), ty));
                fields.collect::<Option<Vec<_>>>()?.concat()
            }
            _ => return None,
        })
    }

    fn convert(&mut self, leaves: &[Option<Register>], from: &Type, to: &Type) -> Option<Leaves> {
        Some(match (from.plain(), to.plain()) {
            _ if from == to => leaves.to_vec(),
            (Type::Int | Type::Long, Type::Double) => {
                vec![Some(self.compute(Arithmetic::ToDouble, leaves[0]?, leaves[0]?)?)]
            }
            (Type::Cell(held) | Type::Option(held), Type::Cell(wanted) | Type::Option(wanted)) => {
                if held.needs_conversion(wanted) {
                    return None;
                }
                [&leaves[..1], &self.convert(&leaves[1..], held, wanted)?].concat()
            }
            (Type::Cell(inner) | Type::Option(inner), _) => {
                self.instructions.push(Instruction::Require(leaves[0]?));
                self.convert(&leaves[1..], inner, to)?
            }
            (_, Type::Cell(inner) | Type::Option(inner)) => {
                [vec![Some(self.constant(1)?)], self.convert(leaves, from, inner)?].concat()
            }
            (Type::Tuple(_) | Type::Record(..), _) => {
                let mut rest = leaves;
                let fields = from.fields().iter().zip(to.fields());
                let fields = fields.map(|(from, to)| self.convert(rest.split_off(..leaf_kinds(from).len())?, from, to));
                fields.collect::<Option<Vec<_>>>()?.concat()
            }
            _ if !from.needs_conversion(to) && leaf_kinds(from) == leaf_kinds(to) => leaves.to_vec(),
            _ => return None,
        })
    }

    /// Each side's instructions are skipped unless it is chosen, as they may fail.
    fn branch(&mut self, args: &[Expr], slots: &mut [Leaves]) -> Option<Leaves> {
        let when = (*self.expr(&args[0], slots)?.first()?)?;
        let mut side = |expr: &Expr, skip_when: bool| {
            let start = self.instructions.len();
            let leaves = self.expr(expr, slots)?;
            let count = self.instructions.len() - start;
            if count > 0 {
                self.instructions.insert(start, Instruction::SkipIf(when, skip_when, count));
            }
            Some(leaves)
        };
        let (then, otherwise) = (side(&args[1], false)?, side(&args[2], true)?);
        let select = |(a, b): (Option<Register>, Option<Register>)| {
            let to = self.register()?;
            self.instructions.push(Instruction::Select { when, to, a: a?, b: b? });
            Some(Some(to))
        };
        then.into_iter().zip(otherwise).map(select).collect()
    }
}
