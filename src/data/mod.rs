//! Types, single values and columns of values. This module knows nothing else of rddsh.

pub mod as_json;
mod codec;
mod column;
mod convert;
mod copying;
mod decimal;
pub mod digits;
mod distinct;
mod encoded;
mod equal;
pub mod json;
mod keys;
pub mod limits;
mod lookup;
mod meeting;
mod need;
mod offsets;
mod order;
mod packed;
mod positions;
mod random;
mod row_set;
pub mod simd;
mod sort;
mod storage_level;
mod stored;
mod strings;
pub mod text;
pub mod time;
mod types;
mod value;

pub use column::{
    BATCH_BYTES, BATCH_ROWS, Column, Extent, MAX_BATCH_BYTES, Rows, all_present, lay_out, rows_per_batch,
};
pub use convert::NANO_SCALE;
pub use decimal::{Decimal, Decimals, Digits, MAX_DIGITS, Rounding};
pub use distinct::{distinct_items, without_negative_zeros};
pub use encoded::key_hashes;
pub use equal::equal_rows;
pub use keys::{KeyTable, NO_KEY};
pub use lookup::Lookup;
pub use need::Need;
pub use order::{changes, compare, sort_prefixes};
pub use packed::Packed;
pub use positions::positions;
pub use random::Random;
pub use row_set::{Positions, RowId, RowSet};
pub use sort::{counting_sort, sort_order};
pub use storage_level::StorageLevel;
pub use stored::{Stored, TimeUnit};
pub use strings::{Strings, View};
pub use types::{Methods, NANO_TIMESTAMP, Type, quoted_field};
pub use value::{MAX_LIST_ITEMS, Map, Range, Value};
