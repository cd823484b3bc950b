//! A batch of rows as lines of text, straight from its columns. They are those that single values give.

mod cells;
mod csv;
mod json;

pub use csv::csv_lines;
pub use json::json_lines;

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use crate::data::{Column, Decimal, Digits, TimeUnit, Type, Value};
    use crate::formats::Formulas;
    use crate::formats::saved_json::{Place, saved_json};
    use crate::formats::saved_lines::{csv_lines, json_lines};
    use crate::formats::table::csv_line;

    fn any_value(ty: &Type, random: &mut Rng) -> Value {
        let n = random.i64(..) >> random.u32(..64);
        match ty.required() {
            _ if ty.is_optional() && random.usize(..3) == 0 => Value::None,
            Type::Double => (n as f64 / 10f64.powi(random.i32(..).rem_euclid(12))).into(),
            Type::Decimal(digits) => Decimal::small(n, digits.scale).into(),
            Type::Date => (n % 2_900_000).into(),
            Type::Timestamp => (n % (1 << 57) / 1000 * [1, 1000][random.usize(..2)] % (1 << 57)).into(),
            Type::Bool => (n > 0).into(),
            Type::Str => ["", "a", "12", "a,b", " c", "=1", "say \"no\"", "\\\t"][random.usize(..8)].into(),
            Type::List(item) => Value::list((0..n.rem_euclid(3)).map(|_| any_value(item, random)).collect::<Vec<_>>()),
            Type::Tuple(fields) => Value::tuple(fields.iter().map(|ty| any_value(ty, random))),
            _ => n.into(),
        }
    }

    #[test]
    fn columns_give_the_lines_that_values_give() {
        let decimals = [0, 2, 18, 20].map(|scale| Type::Decimal(Digits::fixed(38, scale)));
        let times = [true, false].map(|has_zone| Type::timestamp(TimeUnit::Micros, has_zone));
        let pairs = Type::pair(Type::Date.optional(), Type::Str).list();
        let plain = [Type::Int, Type::Double, Type::Date, Type::Bool, Type::Str, pairs];
        let (kinds, mut random) = ([&decimals[..], &times, &plain].concat(), Rng::with_seed(1));
        for _ in 0..300 {
            let any_type = |_| {
                let ty = kinds[random.usize(..kinds.len())].clone();
                if random.bool() { ty.optional() } else { ty }
            };
            let row = Type::Tuple((0..3).map(any_type).collect());
            let any_row = |_| Value::tuple(row.fields().iter().map(|ty| any_value(ty, &mut random)));
            let rows: Vec<Value> = (0..60).map(any_row).collect();
            let (mut lines, mut expected) = (String::new(), String::new());
            let mut formulas = Formulas { guards: true, first: None };
            csv_lines(&Column::from_values(&row, &rows), row.fields(), ',', &mut formulas, &mut lines);
            for cells in &rows {
                csv_line(cells.items(), row.fields(), ',', &mut formulas, &mut expected);
                expected.push('\n');
            }
            assert_eq!(lines, expected, "{row}");
            lines.clear();
            json_lines(&Column::from_values(&row, &rows), &row, &mut lines).unwrap();
            let expected: Vec<_> = rows.iter().map(|cells| saved_json(cells, &row, Place::Line).unwrap()).collect();
            assert_eq!(Vec::from_iter(lines.lines()), expected, "{row}");
        }
    }
}
