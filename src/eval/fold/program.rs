//! Compiles a numeric fold's step to instructions over 64-bit registers.
//!
//! A value is a run of *leaves*: a number or Boolean is one, a tuple is its fields' leaves, and an
//! option is a flag and then its content's. Anything else is one leaf that no instruction can read.

use crate::data::{Type, Value};
use crate::eval::Function;
use crate::eval::{Expr, Op};
use crate::library::Arithmetic;

pub type Register = u8;

#[derive(Clone, Copy)]
pub enum Instruction {
    /// `to = a op b`
    Compute { op: Arithmetic, to: Register, a: Register, b: Register },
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

/// Whether each leaf of the type is a number.
pub fn leaf_kinds(ty: &Type) -> Vec<bool> {
    match ty {
        Type::Int | Type::Double | Type::Bool | Type::Date | Type::Timestamp => vec![true],
        Type::Option(inner) => [vec![true], leaf_kinds(inner)].concat(),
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
            Op::Call(signature) if signature.name == "isDefined" => self.expr(&args[0], slots)?[..1].to_vec(),
            Op::Call(signature) if signature.name == "get" && args.len() == 1 => {
                let leaves = self.expr(&args[0], slots)?;
                self.convert(&leaves, &args[0].ty, &expr.ty)?
            }
            Op::Call(signature) => {
                let op = Arithmetic::of(signature, &args.first()?.ty)?;
                let operands: Leaves =
                    args.iter().map(|arg| self.expr(arg, slots)).collect::<Option<Vec<_>>>()?.concat();
                vec![Some(self.compute(op, (*operands.first()?)?, (*operands.last()?)?)?)]
            }
            _ => return None,
        })
    }

    fn value(&mut self, value: &Value, ty: &Type) -> Option<Leaves> {
        Some(match ty {
            Type::Int | Type::Date | Type::Timestamp => vec![Some(self.constant(value.int() as u64)?)],
            Type::Double => vec![Some(self.constant(value.double().to_bits())?)],
            Type::Bool => vec![Some(self.constant(value.is_true().into())?)],
            Type::Option(inner) => {
                [vec![Some(self.constant((!value.is_none()).into())?)], self.value(value, inner)?].concat()
            }
            Type::Unit | Type::Tuple(_) | Type::Record(..) => {
                let fields = ty.fields().iter().enumerate().map(|(at, ty)| self.value(value.field(at), ty));
                fields.collect::<Option<Vec<_>>>()?.concat()
            }
            _ => return None,
        })
    }

    fn convert(&mut self, leaves: &[Option<Register>], from: &Type, to: &Type) -> Option<Leaves> {
        Some(match (from, to) {
            _ if from == to => leaves.to_vec(),
            (Type::Int, Type::Double) => vec![Some(self.compute(Arithmetic::ToDouble, leaves[0]?, leaves[0]?)?)],
            (Type::Option(_), Type::Option(_)) => return None,
            (Type::Option(inner), _) => {
                self.instructions.push(Instruction::Require(leaves[0]?));
                self.convert(&leaves[1..], inner, to)?
            }
            (_, Type::Option(inner)) => [vec![Some(self.constant(1)?)], self.convert(leaves, from, inner)?].concat(),
            (Type::Tuple(_) | Type::Record(..), _) => {
                let mut rest = leaves;
                let fields = from.fields().iter().zip(to.fields());
                let fields = fields.map(|(from, to)| self.convert(rest.split_off(..leaf_kinds(from).len())?, from, to));
                fields.collect::<Option<Vec<_>>>()?.concat()
            }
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
