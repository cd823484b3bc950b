use super::{Report, Session};
use crate::data::Value;
use crate::expr::OperatorCall;
use crate::lineage::{RddId, Site};
use crate::syntax::Result;
#[derive(Default)]
pub(super) struct Calls;
impl Calls { pub fn note(&mut self, _: OperatorCall, _: &Value, _: RddId) {} }
impl Session { pub(super) fn advise(&mut self, _: RddId, _: Site) -> Result<Report> { todo!() } }
