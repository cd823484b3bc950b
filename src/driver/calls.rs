//! The operators that the user called, as they were written. Lineage has only the RDDs they made.

use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::rc::Rc;

use crate::data::Value;
use crate::diagnostic::Span;
use crate::eval::{Argument, OperatorCall};
use crate::library::Operator;
use crate::lineage::RddId;

/// More uses of one RDD than this tell the rules nothing new.
const MAX_USES: usize = 16;

pub struct Call {
    call: OperatorCall,
    pub statement: Span,
    pub made: Range<RddId>,
    pub result: Option<RddId>,
}

impl Deref for Call {
    type Target = OperatorCall;

    fn deref(&self) -> &OperatorCall {
        &self.call
    }
}

#[derive(Default)]
pub struct Calls {
    makers: BTreeMap<RddId, Rc<Call>>,
    uses: BTreeMap<RddId, Vec<Rc<Call>>>,
}

impl Calls {
    pub fn note(&mut self, mut call: OperatorCall, value: &Value, made: Range<RddId>, statement: Span) {
        match call.operator {
            Operator::Storage(_) | Operator::Fact(_) => return,
            // Its list would be kept alive for nothing.
            Operator::Source(_) => call.args.clear(),
            _ => {}
        }
        let result = if let Value::Rdd(id) = value { Some(*id).filter(|id| made.contains(id)) } else { None };
        let call = Rc::new(Call { call, statement, made, result });
        self.makers.extend(result.map(|id| (id, call.clone())));
        for argument in &call.args {
            let Argument::Value(value, ty, _) = argument else { continue };
            let listed = if matches!(ty.element(), crate::data::Type::Rdd(_)) { value.items() } else { &[] };
            for used in listed.iter().chain([value]) {
                let Value::Rdd(id) = used else { continue };
                let uses = self.uses.entry(*id).or_default();
                uses.extend((uses.len() < MAX_USES).then(|| call.clone()));
            }
        }
    }

    /// The call whose result this is.
    pub fn maker(&self, rdd: RddId) -> Option<&Call> {
        self.makers.get(&rdd).map(|call| &**call)
    }

    /// The transformations and actions that it was given to.
    pub fn uses(&self, rdd: RddId) -> &[Rc<Call>] {
        self.uses.get(&rdd).map_or(&[], Vec::as_slice)
    }

    pub fn only_use(&self, rdd: RddId) -> Option<&Call> {
        if let [only] = self.uses(rdd) { Some(only) } else { None }
    }
}
