//! The columns of files that the prompt has shown, so that later types can name them in place of listing them.

use crate::data::text::shorten;
use crate::data::{Type, quoted_field};

const LONGEST_NAME: usize = 30;
const MOST_REMEMBERED: usize = 100;

#[derive(Default)]
pub struct Schemas(Vec<Schema>);

struct Schema {
    /// The last step of the path.
    name: String,
    row: Type,
}

impl Schema {
    /// Whether a record starts with these columns, whether or not they may be None.
    fn starts(&self, record: &Type) -> bool {
        let mut types = self.row.fields().iter().zip(record.fields());
        matches!(record, Type::Record(names, _) if names.class.is_none() && names.starts_with(&self.row.field_names()))
            && types.all(|(own, other)| own.present() == other.present())
    }
}

impl Schemas {
    /// Remembers a file's columns, and says whether they have yet to be shown.
    pub fn add(&mut self, path: &str, row: &Type) -> bool {
        let is_new = self.0.extract_if(.., |known| known.row == *row).count() == 0;
        let name = shorten(path.trim_end_matches('/').rsplit('/').next().unwrap_or(path), LONGEST_NAME);
        // The file may have had other columns before.
        self.0.retain(|known| known.name != name);
        self.0.drain(..self.0.len().saturating_sub(MOST_REMEMBERED));
        self.0.push(Schema { name, row: row.clone() });
        is_new
    }

    /// The type, with `row of orders.csv` for columns that have been shown.
    pub fn brief(&self, ty: &Type) -> String {
        let known = self.0.iter().filter(|schema| schema.starts(ty)).max_by_key(|schema| schema.row.fields().len());
        if let Some(Schema { name, row }) = known {
            let others = ty.field_names().into_iter().zip(ty.fields()).skip(row.fields().len());
            let others: Vec<String> = others.map(|(name, ty)| format!("{}: {ty}", quoted_field(&name))).collect();
            let more = if others.is_empty() { String::new() } else { format!(" ++ ({})", others.join(", ")) };
            return format!("row of {name}{more}");
        }
        match ty {
            Type::Rdd(rows) => format!("RDD[{}]", self.brief(rows)),
            Type::List(item) => format!("List[{}]", self.brief(item)),
            Type::Option(held) => format!("Option[{}]", self.brief(held)),
            Type::Cell(held) if matches!(**held, Type::Record(..)) => format!("{}?", self.brief(held)),
            Type::Tuple(parts) => format!("({})", parts.iter().map(|it| self.brief(it)).collect::<Vec<_>>().join(", ")),
            other => other.to_string(),
        }
    }
}
