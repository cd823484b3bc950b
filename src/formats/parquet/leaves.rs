//! Changing the leaves of a Parquet schema, where Arrow's types cannot say what is meant.

use std::sync::Arc;

use parquet::errors::Result;
use parquet::schema::types::{PrimitiveTypeBuilder, SchemaDescriptor, Type as Node, TypePtr};

/// `schema` with each leaf for which `change` has another. It is shown them in order.
pub fn with_leaves(
    schema: &SchemaDescriptor,
    mut change: impl FnMut(&Node) -> Option<PrimitiveTypeBuilder<'_>>,
) -> Result<SchemaDescriptor> {
    Ok(SchemaDescriptor::new(changed(&schema.root_schema_ptr(), &mut change)?))
}

fn changed(node: &TypePtr, change: &mut impl FnMut(&Node) -> Option<PrimitiveTypeBuilder<'_>>) -> Result<TypePtr> {
    Ok(match &**node {
        Node::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(|field| changed(field, change)).collect::<Result<_>>()?;
            Arc::new(Node::GroupType { basic_info: basic_info.clone(), fields })
        }
        leaf => match change(leaf) {
            Some(other) => {
                let about = leaf.get_basic_info();
                Arc::new(other.with_repetition(about.repetition()).with_id(about.has_id().then(|| about.id())).build()?)
            }
            None => node.clone(),
        },
    })
}
