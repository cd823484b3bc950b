//! The fast path: lines of JSON straight into columns. It gives up on whatever is unusual or wrong.

use std::sync::Arc;

use super::shape::{Fields, Shape, double};
use crate::data::json::Cursor;
use crate::data::{Column, Extent, Need, Strings, Type, Value, View};
use crate::formats::fractions::FixedPlaces;
use crate::formats::scalar;

/// Every line takes room in every column, so with more of them a piece would be too large a batch.
const MAX_WIDTH: usize = 200;

pub fn read_lines(text: &str, shape: &Shape, need: &Need) -> Option<Column> {
    let need = need.clone().and(Need::outline());
    let mut rows = Builder::new(shape, &need, &mut 0)?;
    let mut cursor = Cursor { text, at: 0 };
    let mut count = 0;
    while let Some(byte) = cursor.peek() {
        match byte {
            b'{' => {
                rows.read(&mut cursor, count)?;
                count += 1;
            }
            b'\n' | b'\r' => cursor.at += 1,
            _ => return None,
        }
    }
    Some(rows.finish(count).1)
}

/// A column in the making. It may lag behind: the rows that it missed are None.
struct Builder<'s> {
    present: Vec<bool>,
    values: Values<'s>,
}

enum Values<'s> {
    Unread,
    Ints(Vec<i64>),
    Doubles(Vec<f64>, Option<FixedPlaces>),
    /// The strings end to end, and where each ends.
    Texts(String, Vec<usize>),
    Records(&'s Fields, Vec<Member<'s>>),
    Lists {
        extents: Vec<Extent>,
        items: Box<Builder<'s>>,
        count: u32,
        has_nulls: bool,
    },
    Others(&'s Shape, &'s Need, Vec<Value>),
}

struct Member<'s> {
    /// How it usually starts: `"name":`.
    label: Vec<u8>,
    builder: Builder<'s>,
}

impl<'s> Builder<'s> {
    fn new(shape: &'s Shape, need: &'s Need, width: &mut usize) -> Option<Builder<'s>> {
        *width += usize::from(*need != Need::Nothing);
        let values = match shape {
            _ if *width > MAX_WIDTH => return None,
            _ if *need == Need::Nothing => Values::Unread,
            Shape::Scalar(Type::Int | Type::Long) => Values::Ints(Vec::new()),
            Shape::Scalar(Type::Double) => Values::Doubles(Vec::new(), None),
            Shape::Fixed(places) => Values::Doubles(Vec::new(), Some(*places)),
            Shape::Scalar(Type::Str) => Values::Texts(String::new(), Vec::new()),
            Shape::Object(fields) if !fields.is_empty() => {
                let mut members = Vec::new();
                for (at, (name, shape)) in fields.iter().enumerate() {
                    let mut label = serde_json::to_vec(name).ok()?;
                    label.push(b':');
                    members.push(Member { label, builder: Builder::new(shape, need.of_field(at), width)? });
                }
                Values::Records(fields, members)
            }
            Shape::Array(item, has_nulls) => {
                let items = Box::new(Builder::new(item, need, width)?);
                Values::Lists { extents: Vec::new(), items, count: 0, has_nulls: *has_nulls }
            }
            other => Values::Others(other, need, Vec::new()),
        };
        Some(Builder { present: Vec::new(), values })
    }

    fn pad(&mut self, rows: usize) {
        self.present.resize(rows, false);
        match &mut self.values {
            Values::Unread | Values::Records(..) => {}
            Values::Ints(values) => values.resize(rows, 0),
            Values::Doubles(values, _) => values.resize(rows, 0.0),
            Values::Texts(text, ends) => ends.resize(rows, text.len()),
            Values::Lists { extents, count, .. } => extents.resize(rows, [*count; 2]),
            Values::Others(_, _, values) => values.resize(rows, Value::None),
        }
    }

    fn read(&mut self, cursor: &mut Cursor, row: usize) -> Option<()> {
        if self.present.len() != row {
            // Being ahead means that an object has a field twice.
            (self.present.len() < row).then(|| self.pad(row))?;
        }
        if cursor.peek()? == b'n' {
            self.pad(row + 1);
            return cursor.eat_word(b"null").then_some(());
        }
        self.present.push(true);
        match &mut self.values {
            Values::Unread => cursor.skip(0)?,
            Values::Ints(values) => values.push(scalar::int(cursor.value()?.as_bytes())?),
            Values::Doubles(values, places) => {
                let text = cursor.value().filter(|text| !places.is_some_and(|places| places.is_too_long(text)))?;
                values.push(double(text)?);
            }
            Values::Texts(text, ends) => {
                text.push_str(&cursor.unescaped()?);
                ends.push(text.len());
            }
            Values::Records(fields, members) => read_members(fields, members, cursor, row)?,
            Values::Lists { extents, items, count, has_nulls } => {
                let start = *count;
                let mut has_more = !cursor.eat(b'[').then(|| cursor.eat(b']'))?;
                while has_more {
                    (*has_nulls || cursor.peek()? != b'n').then_some(())?;
                    items.read(cursor, *count as usize)?;
                    *count += 1;
                    has_more = cursor.has_more(b']')?;
                }
                extents.push([start, *count]);
            }
            Values::Others(shape, need, values) => values.push(shape.read(cursor.value()?, need).ok()?),
        }
        Some(())
    }

    /// Which rows are present, and their values.
    fn finish(mut self, rows: usize) -> (Vec<bool>, Column) {
        self.pad(rows);
        let optional = |(present, values)| Column::optional(Arc::new(present), values);
        let values = match self.values {
            Values::Unread => Column::units(rows),
            Values::Ints(values) => Column::Int(Arc::new(values)),
            Values::Doubles(values, _) => Column::Double(Arc::new(values)),
            Values::Texts(text, ends) => {
                let starts = std::iter::once(&0).chain(&ends);
                let views = starts.zip(&ends).map(|(start, end)| View::cut(&text, *start, *end)).collect();
                Column::Str(Strings::new(views, Arc::new(text)))
            }
            Values::Records(_, members) => {
                let field = |Member { builder, .. }: Member| match builder.values {
                    Values::Unread => Column::units(rows),
                    _ => optional(builder.finish(rows)),
                };
                Column::Struct(rows, members.into_iter().map(field).collect())
            }
            Values::Lists { extents, items, count, has_nulls } => {
                let items = items.finish(count as usize);
                Column::lists(extents, if has_nulls { optional(items) } else { items.1 })
            }
            Values::Others(shape, _, values) => Column::from_values(&shape.ty(), &values),
        };
        (self.present, values)
    }
}

fn read_members(fields: &Fields, members: &mut [Member], cursor: &mut Cursor, row: usize) -> Option<()> {
    let mut has_more = !cursor.eat(b'{').then(|| cursor.eat(b'}'))?;
    // Objects mostly list their fields in one order.
    let mut expected = 0;
    while has_more {
        cursor.peek()?;
        let found = if members.get(expected).is_some_and(|member| cursor.eat_word(&member.label)) {
            Some(expected)
        } else {
            let name = cursor.unescaped()?;
            cursor.eat(b':').then(|| fields.get_index_of(&*name))?
        };
        match found.map(|at| &mut members[at].builder) {
            Some(Builder { values: Values::Unread, .. }) => cursor.skip(0)?,
            Some(builder) => builder.read(cursor, row)?,
            None => (cursor.value()? == "null").then_some(())?,
        }
        expected = found.map_or(expected, |at| at + 1);
        has_more = cursor.has_more(b'}')?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const LINES: [&str; 4] = [
        r#"{"n": -12, "x": 1.5e3, "s": "a \"long\" one, caf\u00e9 and é", "o": {"b": true, "d": "2026-01-02"}, "l": [[1], []]}"#,
        r#"{"s":"","n":0,"o":{"d":null},"l":[],"m":[{"k":1},null]}"#,
        r#"{ "x" : 2 , "o" : null , "m" : [ ] , "any" : [ 1 , { "deep" : "\n" } ] }"#,
        r#"{"any":"text"}"#,
    ];

    #[test]
    fn it_gives_what_the_reader_of_values_gives_or_gives_up() {
        let mut shape = Shape::Object(Fields::default());
        LINES.iter().for_each(|line| shape.widen(line, 0));
        shape.settle(true);
        let (mut random, mut answers) = (Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut need = Need::outline();
            for field in 0..7 {
                let needs = [Need::Nothing, Need::outline(), Need::field(0, Need::All), Need::All];
                need.add(Need::field(field, random.choice(needs).unwrap()));
            }
            let mut line: Vec<char> = random.choice(LINES).unwrap().chars().collect();
            let is_changed = random.u8(..4) > 0;
            if is_changed {
                let at = random.usize(..line.len());
                line.splice(
                    at..at + random.usize(..2),
                    random.choice(r#"",:{}[]\0-.en u"#.chars().collect::<Vec<_>>()),
                );
            }
            let line: String = line.into_iter().collect();
            let Some(rows) = read_lines(&format!("{}\r\n\n{line}", LINES[1]), &shape, &need) else {
                assert!(is_changed, "{line}");
                continue;
            };
            let expected = Column::from_values(&shape.ty(), [&shape.read_object(&line, &need).ok().expect(&line)]);
            assert_eq!(need.prune(&rows).value(1), need.prune(&expected).value(0), "{line}");
            answers += 1;
        }
        assert!(answers > 5000);
    }
}
