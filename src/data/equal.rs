//! Scala's `==`, on whole columns.

use super::{Column, Strings, View, all_present};

/// Whether each row of `a` equals that of `b`, which has the same type.
pub fn equal_rows(a: &Column, b: &Column) -> Vec<bool> {
    fn pairwise<T: PartialEq>(a: &[T], b: &[T]) -> Vec<bool> {
        a.iter().zip(b).map(|(a, b)| a == b).collect()
    }
    match (a, b) {
        (Column::Int(a), Column::Int(b)) => pairwise(a, b),
        (Column::Double(a), Column::Double(b)) => pairwise(a, b),
        (Column::Bool(a), Column::Bool(b)) => pairwise(a, b),
        (Column::Decimal(a), Column::Decimal(b)) if let Some([a, b]) = a.as_comparable(b) => pairwise(a, b),
        (Column::Str(a), Column::Str(b)) => equal_strings(a, b),
        (Column::Option(p, a), Column::Option(q, b)) if all_present(p) && all_present(q) => equal_rows(a, b),
        (Column::Option(p, a), Column::Option(q, b)) => {
            let rows = equal_rows(a, b).into_iter().zip(p.iter().zip(q.iter()));
            rows.map(|(is_equal, (p, q))| (p == q) & (is_equal | !p)).collect()
        }
        (Column::Struct(len, a), Column::Struct(_, b)) => {
            let mut all = vec![true; *len];
            for (a, b) in a.iter().zip(b) {
                all.iter_mut().zip(equal_rows(a, b)).for_each(|(all, is_equal)| *all &= is_equal);
            }
            all
        }
        _ => (0..a.len()).map(|row| a.value(row).equals(&b.value(row))).collect(),
    }
}

fn equal_strings(a: &Strings, b: &Strings) -> Vec<bool> {
    let equal = |(row, (x, y)): (usize, (&View, &View))| {
        if (x.len() > View::INLINE) & (x.len() == y.len()) {
            return a.bytes_at(row) == b.bytes_at(row);
        }
        x.bits() == y.bits()
    };
    a.views().iter().zip(b.views()).enumerate().map(equal).collect()
}
