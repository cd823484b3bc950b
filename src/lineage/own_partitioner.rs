//! A partitioner that the user wrote.

use std::sync::Arc;

use crate::data::text::to_source;
use crate::data::{Column, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Function, Host, Pure};

pub struct OwnPartitioner {
    pub class: String,
    pub text: String,
    pub partitions: usize,
    /// Instances that are equal on the JVM have the same number.
    pub number: i64,
    /// Its `getPartition`, typed for the keys of the operator that it was given to.
    pub function: Arc<Function>,
}

impl PartialEq for OwnPartitioner {
    fn eq(&self, other: &OwnPartitioner) -> bool {
        self.number == other.number && self.partitions == other.partitions
    }
}

impl OwnPartitioner {
    pub fn can_place(&self, keys: &Type) -> bool {
        let own = &self.function.parameters[0];
        keys.fits(own) && !keys.widens_to(own)
    }

    pub fn place(&self, keys: &Column, ty: &Type, host: &dyn Host) -> Result<Vec<u32>> {
        let (own, span) = (&self.function.parameters[0], self.function.span);
        let Some(keys) = self.can_place(ty).then(|| keys.convert(own)).flatten() else {
            let error = Diagnostic::error(format!("this {} was given for keys of type {own}, not {ty}", self.text));
            return Err(error.at(span, "it cannot place these").help("give the partitioner itself to this operator"));
        };
        let places = self.function.call_on_all(&keys, &mut Pure(Some(host)))?;
        let within_range = |(row, place): (usize, &i64)| match u32::try_from(*place) {
            Ok(place) if (place as usize) < self.partitions => Ok(place),
            _ => Err(self.out_of_range(&keys.value(row), *place)),
        };
        places.as_ints().iter().enumerate().map(within_range).collect()
    }

    fn out_of_range(&self, key: &Value, place: i64) -> Diagnostic {
        let (key, last) = (to_source(key, &self.function.parameters[0], 200), self.partitions - 1);
        Diagnostic::error(format!("getPartition gave {place} for the key {key}, and the partitions are 0 to {last}"))
            .at(self.function.span, format!("in {}", self.text))
            .help("% keeps the sign of a negative number, so write Math.floorMod(n, numPartitions)")
    }
}
