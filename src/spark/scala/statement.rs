//! One expression as Scala, for a driver that is already running.
//!
//! The values of the names that it reads are not in its text, so every round of a loop runs the same class.

use super::code::{Code, braces};
use super::marks::{Announcement, unmarked};
use super::types::{Class, assembled, type_name};
use super::{Purpose, Writer, helpers};
use crate::data::{Type, Value};
use crate::diagnostic::{Result, Sources, Span};
use crate::driver::is_handle;
use crate::spark::program::{Checked, Program};

const OWN_NAMES: [&str; 4] = ["Main", "Shell", "Statement", "Wire"];

/// What earlier statements have declared, and later ones share.
#[derive(Clone, Default)]
pub struct Declared {
    classes: Vec<Class>,
    foldered: Vec<(Type, usize)>,
}

pub struct Translation {
    /// All but its package.
    pub text: String,
    /// For each line, the part of the script that it stands for.
    pub lines: Vec<Option<Span>>,
    pub announcements: Vec<Announcement>,
    pub inputs: Vec<Input>,
    /// With what it adds, once it is compiled.
    pub declared: Declared,
}

/// The value of a name.
pub struct Input {
    pub value: Value,
    pub ty: Type,
    name: String,
}

/// `package` is where its new classes will be.
pub fn translate_statement(
    checked: &Checked,
    package: &str,
    declared: &Declared,
    sources: &Sources,
    cores: Option<usize>,
) -> Result<Translation> {
    let program = Program::default();
    let mut writer = Writer::new(&program, sources, Purpose::Run, cores);
    OWN_NAMES.iter().for_each(|name| drop(writer.names.class(name)));
    (writer.classes, writer.foldered) = (declared.classes.clone(), declared.foldered.clone());
    writer.span = checked.expr.span;
    let lines = writer.in_block(|writer| {
        let (code, ty) = (writer.checked(checked), type_name(writer, &checked.expr.ty));
        writer.line(format!("({{\n{}\n}}: {ty})", code.as_statement()));
    });
    let run = format!("def run(sc: SparkContext, shell: Shell): Any = {}", braces(&[lines.join(";\n")]));
    let mut members = Vec::new();
    for class in &mut writer.classes[declared.classes.len()..] {
        members.push(std::mem::take(&mut class.declaration));
        class.name = format!("_root_.{package}.{}", class.name);
    }
    members.push(format!("object Main extends Statement {}", braces(&[run])));
    let body = members.join("\n");
    let own = "import org.apache.spark.rddsh.{Rddsh, Shell, Statement, Wire}".to_string();
    let imports = [helpers::imports_for(&body), vec![own], writer.implicit_imports(&body)].concat();
    let (text, lines) = unmarked(&writer, &format!("{}\n{body}\n", imports.join("\n")));
    let Writer { classes, foldered, announcements, inputs, refusal, .. } = writer;
    let declared = Declared { classes, foldered };
    refusal.map_or(Ok(Translation { text, lines, announcements, inputs, declared }), Err)
}

/// Whether two values cannot be told apart, as 0.0 can from -0.0.
fn is_the_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Double(a), Value::Double(b)) => a.to_bits() == b.to_bits(),
        (Value::Int(_) | Value::Bool(_) | Value::Str(_), _) => a == b,
        (Value::Rdd(a), Value::Rdd(b)) => a == b,
        (Value::Tuple(a), Value::Tuple(b)) => std::sync::Arc::ptr_eq(a, b),
        _ => a.shares_items_with(b),
    }
}

/// The variable that holds a name's value.
pub(super) fn input(writer: &mut Writer, value: &Value, ty: &Type) -> Code {
    if let Some(known) = writer.inputs.iter().find(|input| input.ty == *ty && is_the_same(&input.value, value)) {
        return Code::path(&known.name);
    }
    let number = writer.inputs.len();
    let name = writer.names.outer(&format!("input{number}"));
    let read = reader(writer, ty, &format!("shell.input({number})"));
    let line = format!("val {name}: {} = {read}", type_name(writer, ty));
    writer.line(line);
    writer.inputs.push(Input { value: value.clone(), ty: ty.clone(), name: name.clone() });
    Code::path(name)
}

/// What makes a `ty` of the JSON `node`, which `cluster/values.rs` writes.
fn reader(writer: &mut Writer, ty: &Type, node: &str) -> String {
    let list = |writer: &mut Writer, item: &Type| {
        format!("Wire.list[{}]({node})(node => {})", type_name(writer, item), reader(writer, item, "node"))
    };
    match ty.plain() {
        Type::Nothing => "sys.error(\"there is no such value\")".into(),
        Type::Int | Type::Long => format!("{node}.asLong"),
        Type::Double => format!("Wire.double({node})"),
        Type::Float => format!("Wire.double({node}).toFloat"),
        Type::Decimal(_) => format!("Rddsh.decimal({node}.asText)"),
        Type::Bool => format!("{node}.asBoolean"),
        Type::Str | Type::Char | Type::Regex => format!("{node}.asText"),
        Type::Date => format!("LocalDate.ofEpochDay({node}.asLong)"),
        Type::Timestamp | Type::NanoTimestamp => {
            format!("Instant.ofEpochSecond({node}.get(0).asLong, {node}.get(1).asLong)")
        }
        Type::StorageLevel => format!("StorageLevel.fromString({node}.asText)"),
        Type::Cell(held) | Type::Option(held) => format!("{}.headOption", list(writer, held)),
        Type::List(item) if matches!(item.plain(), Type::Int | Type::Long) => format!("Wire.longs({node})"),
        Type::List(item) => list(writer, item),
        Type::Set(item) => format!("Rddsh.setOf({})", list(writer, item)),
        Type::Map(key, value) => {
            format!("Rddsh.OrderedMap.from({})", list(writer, &Type::pair((**key).clone(), (**value).clone())))
        }
        Type::Tuple(types) | Type::Record(_, types) => {
            let field = |(at, ty)| reader(writer, ty, &format!("{node}.get({at})"));
            let fields: Vec<String> = types.iter().enumerate().map(field).collect();
            assembled(writer, ty, &fields)
        }
        Type::Rdd(row) => format!("shell.rdd[{}]({node})", type_name(writer, row)),
        Type::Broadcast(held) => {
            format!("shell.broadcast[{}]({node})(node => {})", type_name(writer, held), reader(writer, held, "node"))
        }
        handle if is_handle(handle) => format!("Wire.held[{}]({node})", type_name(writer, handle)),
        _ => "()".into(),
    }
}
