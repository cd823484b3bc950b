//! Types as signatures write them, with variables, and how an argument's type binds those.
//!
//! A capital letter is a variable. `K` stands for a type that can be a key, `R` for one that compares
//! and is no cell, `I` for an Int or a Long, and `D` for a Decimal.

use std::sync::Arc;

use crate::data::{Digits, Type, Value};

#[derive(Clone, Debug)]
pub enum Shape {
    Exact(Type),
    Variable(char),
    Tuple(Vec<Shape>),
    List(Box<Shape>),
    Map(Box<[Shape; 2]>),
    Set(Box<Shape>),
    /// `T?`. An Option is converted to it.
    Cell(Box<Shape>),
    Option(Box<Shape>),
    /// Any Decimal. A whole number is converted to one.
    Decimal,
    Rdd(Box<Shape>),
    Broadcast(Box<Shape>),
    Try(Box<Shape>),
    /// What `flatMap` takes: a list, or an option or map, which the checker turns into one.
    Many(Box<Shape>),
    /// With no parameters, an argument that is evaluated only if and when it is needed.
    Function(Vec<Shape>, Box<Shape>),
    /// A partition count or a partitioner.
    Split,
    /// Any record.
    Row,
    Group(Box<Shape>),
    Window(Box<Shape>),
    Any,
}

pub struct Parameter {
    pub name: &'static str,
    pub shape: Shape,
    /// Unit if the parameter may be left out and has no value of its own.
    pub default: Option<(Value, Type)>,
    /// It takes all the remaining arguments.
    pub repeats: bool,
    /// It belongs to Scala's second argument list.
    pub in_second_list: bool,
}

/// What each variable of a signature stands for so far.
#[derive(Clone, Default, PartialEq)]
pub struct Variables {
    types: Vec<(char, Type)>,
    /// The first so many describe an RDD's rows, which an argument cannot widen.
    fixed: usize,
}

impl Variables {
    pub fn get(&self, variable: char) -> Type {
        match self.types.iter().find(|bound| bound.0 == variable).map_or(Type::Nothing, |bound| bound.1.clone()) {
            Type::Nothing if variable == 'I' => Type::Int,
            bound => bound,
        }
    }

    pub fn fix(&mut self) {
        self.fixed = self.types.len();
    }

    /// As [`Variables::bind`]. A method that is only for a Char, a Long or nanoseconds converts no other value.
    pub fn bind_receiver(&mut self, shape: &Shape, ty: &Type) -> bool {
        match shape {
            Shape::Exact(only @ (Type::Long | Type::NanoTimestamp)) => ty.required() == only,
            Shape::Exact(only) if only.is_exception() => ty.required() == only,
            Shape::Cell(_) => matches!(ty, Type::Cell(_) | Type::Nothing) && self.bind(shape, ty),
            _ => self.bind(shape, ty),
        }
    }

    /// As [`Variables::bind`], for what a lambda gives. That may be a state that it was given itself.
    pub fn bind_result(&mut self, shape: &Shape, ty: &Type) -> bool {
        let before = self.clone();
        let fits = self.bind(shape, ty);
        for ((_, now), (_, was)) in self.types.iter_mut().zip(&before.types).skip(self.fixed) {
            *now = was.after_steps(now).unwrap_or_else(|| now.clone());
        }
        fits
    }

    /// Widens the variables of `shape` so that `ty` fits it, or says that it cannot.
    pub fn bind(&mut self, shape: &Shape, ty: &Type) -> bool {
        match (shape, ty.required()) {
            (Shape::Any, _) => true,
            (Shape::Variable('I'), held) => (held.is_whole() || *held == Type::Nothing) && self.widen('I', held),
            (Shape::Variable('D'), Type::Nothing) => true,
            (Shape::Variable('D'), held) => held.digits().is_some_and(|it| self.widen('D', &Type::Decimal(it))),
            (Shape::Variable('R'), _) if !matches!(ty, Type::Option(_)) => self.widen('R', ty.present()),
            (Shape::Variable(variable), _) => self.widen(*variable, ty),
            (Shape::Decimal, held) if held.digits().is_some() => true,
            (Shape::Exact(Type::Char), held) => *held == Type::Char,
            (Shape::Exact(wanted), _) => ty.fits(wanted),
            (Shape::Cell(inner), _) if ty.is_optional() => self.bind(inner, ty.present()),
            (Shape::Option(inner), _) if let Type::Option(held) = ty => self.bind(inner, held),
            (Shape::Option(_), _) => *ty == Type::Nothing,
            (Shape::Try(inner), held) => held.success().is_some_and(|value| self.bind(inner, value)),
            (Shape::Row, Type::Record(..)) => true,
            (Shape::Group(inner), Type::Group(_, rows)) | (Shape::Window(inner), Type::Window(_, rows)) => {
                self.bind(inner, rows)
            }
            (Shape::Rdd(_) | Shape::Row | Shape::Group(_) | Shape::Window(_), Type::Nothing) => false,
            (_, Type::Nothing) | (Shape::Split, Type::Int | Type::Long | Type::Partitioner) => true,
            (Shape::List(inner) | Shape::Many(inner), Type::List(held))
            | (Shape::Set(inner), Type::Set(held))
            | (Shape::Broadcast(inner), Type::Broadcast(held)) => self.bind(inner, held),
            (Shape::Rdd(inner), Type::Rdd(rows)) if !(rows.is_optional() && matches!(**inner, Shape::Tuple(_))) => {
                // A second RDD may have optional keys where the first has plain ones.
                let fixed = std::mem::take(&mut self.fixed);
                let bound = self.bind(inner, rows);
                self.fixed = fixed;
                bound
            }
            (Shape::Map(inner), Type::Map(key, value)) => self.bind(&inner[0], key) && self.bind(&inner[1], value),
            (Shape::Tuple(shapes), Type::Tuple(types)) => {
                shapes.len() == types.len() && shapes.iter().zip(types.iter()).all(|(shape, ty)| self.bind(shape, ty))
            }
            _ => false,
        }
    }

    fn widen(&mut self, variable: char, ty: &Type) -> bool {
        let Some(at) = self.types.iter().position(|bound| bound.0 == variable) else {
            self.types.push((variable, ty.clone()));
            return true;
        };
        let bound = &mut self.types[at].1;
        if at < self.fixed && *bound != Type::Nothing {
            *bound = bound.with_room_for(ty);
            return ty.fits(bound);
        }
        bound.join(ty).map(|joined| *bound = joined).is_some()
    }

    /// The type that `shape` stands for. `given` settles the shapes that allow several.
    pub fn resolve(&self, shape: &Shape, given: &Type) -> Type {
        let resolve = |inner: &Shape| {
            self.resolve(inner, if let Shape::Decimal = inner { given.required().element() } else { &Type::Nothing })
        };
        match shape {
            Shape::Exact(ty) => ty.clone(),
            Shape::Variable(variable) => self.get(*variable),
            Shape::Tuple(shapes) => Type::Tuple(shapes.iter().map(resolve).collect()),
            Shape::Cell(inner) => resolve(inner).optional(),
            Shape::Option(inner) => resolve(inner).option(),
            Shape::Decimal => Type::Decimal(given.digits().unwrap_or(Digits::OF_INTS)),
            Shape::List(inner) | Shape::Many(inner) => resolve(inner).list(),
            Shape::Map(inner) => Type::Map(Arc::new(resolve(&inner[0])), Arc::new(resolve(&inner[1]))),
            Shape::Set(inner) => resolve(inner).set(),
            Shape::Rdd(inner) => resolve(inner).rdd(),
            Shape::Broadcast(inner) => Type::Broadcast(Arc::new(resolve(inner))),
            Shape::Try(inner) => resolve(inner).tried(),
            Shape::Split => given.required().clone(),
            Shape::Any | Shape::Row | Shape::Group(_) | Shape::Window(_) | Shape::Function(..) => given.clone(),
        }
    }

    /// `shape` in words for a message, with what is known of its variables.
    pub fn describe(&self, shape: &Shape) -> String {
        let list = |shapes: &[Shape]| shapes.iter().map(|shape| self.describe(shape)).collect::<Vec<_>>().join(", ");
        match shape {
            Shape::Exact(ty) => ty.to_string(),
            Shape::Variable(variable) if self.get(*variable) == Type::Nothing => variable.to_string(),
            Shape::Variable(variable) => self.get(*variable).to_string(),
            Shape::Tuple(shapes) => format!("({})", list(shapes)),
            Shape::List(inner) => format!("List[{}]", self.describe(inner)),
            Shape::Map(inner) => format!("Map[{}]", list(&inner[..])),
            Shape::Set(inner) => format!("Set[{}]", self.describe(inner)),
            Shape::Cell(inner) => format!("{}?", self.describe(inner)),
            Shape::Option(inner) => format!("Option[{}]", self.describe(inner)),
            Shape::Decimal => "Decimal".into(),
            Shape::Rdd(inner) => format!("RDD[{}]", self.describe(inner)),
            Shape::Broadcast(inner) => format!("Broadcast[{}]", self.describe(inner)),
            Shape::Try(inner) => format!("Try[{}]", self.describe(inner)),
            Shape::Many(_) => "a list or an option".into(),
            Shape::Function(..) => "a function".into(),
            Shape::Split => "a partition count or a partitioner".into(),
            Shape::Row => "a record".into(),
            Shape::Group(_) => "a group".into(),
            Shape::Window(_) => "a window".into(),
            Shape::Any => "a value".into(),
        }
    }
}

pub(super) struct Parsed {
    pub names: Vec<&'static str>,
    pub is_method: bool,
    pub parameters: Vec<Parameter>,
    pub result: Shape,
}

/// Reads `Receiver.name|alias(a: A, b?: B, c: Int = 0, rest: C*)(second: D): Result`. A function
/// whose own name has a dot, such as `List.fill`, starts with a space.
pub(super) fn parse(text: &'static str) -> Parsed {
    let mut cursor = Cursor(text);
    let head = &text[..text.find([':', '.']).unwrap_or(0)];
    let is_method = text[head.len()..].starts_with('.') && !text.starts_with(' ');
    let receiver = is_method.then(|| {
        let shape = cursor.shape();
        cursor.eat(".");
        Parameter { name: "self", shape, default: None, repeats: false, in_second_list: false }
    });
    let mut parameters: Vec<Parameter> = receiver.into_iter().collect();
    cursor.eat(" ");
    // An operator may have colons in its name.
    let symbols = cursor.0.find(|c| !":+".contains(c)).filter(|end| cursor.0[*end..].starts_with('(')).unwrap_or(0);
    let names = cursor.take(symbols + cursor.0[symbols..].find(['(', ':']).unwrap_or(0));
    let names = if names == "|" { vec![names] } else { names.split('|').collect() };
    for in_second_list in [false, true] {
        if cursor.eat("(") {
            parameters.extend(cursor.until(")", |cursor| cursor.parameter(in_second_list)));
        }
    }
    assert!(cursor.eat(": "), "no result type in {text}");
    let result = cursor.shape();
    assert!(cursor.0.is_empty(), "{} is left over in {text}", cursor.0);
    Parsed { names, is_method, parameters, result }
}

struct Cursor(&'static str);

impl Cursor {
    fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn take(&mut self, len: usize) -> &'static str {
        let taken;
        (taken, self.0) = self.0.split_at(len);
        taken
    }

    fn word(&mut self) -> &'static str {
        self.take(self.0.find(|c: char| !c.is_alphanumeric()).unwrap_or(self.0.len()))
    }

    fn until<T>(&mut self, close: &str, item: impl Fn(&mut Cursor) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self));
            self.eat(", ");
        }
        items
    }

    fn parameter(&mut self, in_second_list: bool) -> Parameter {
        let name = self.word();
        let mut default = self.eat("?").then_some((Value::Unit, Type::Unit));
        assert!(self.eat(": "), "no type for {name} before {}", self.0);
        let shape = self.shape();
        if self.eat(" = ") {
            default = Some(match self.take(self.0.find([',', ')']).unwrap_or(0)) {
                flag @ ("true" | "false") => (Value::Bool(flag == "true"), Type::Bool),
                other if other.contains('.') && other.parse::<f64>().is_ok() => {
                    (other.parse::<f64>().ok().into(), Type::Double)
                }
                other => {
                    other.parse().map_or((other.trim_matches('"').into(), Type::Str), |n| (Value::Int(n), Type::Int))
                }
            });
        }
        Parameter { name, shape, default, repeats: self.eat("*"), in_second_list }
    }

    fn shape(&mut self) -> Shape {
        if self.eat("=> ") {
            return Shape::Function(Vec::new(), Box::new(self.shape()));
        }
        let bracketed = self.eat("(").then(|| self.until(")", Cursor::shape));
        let mut shapes = bracketed.unwrap_or_else(|| vec![self.named()]);
        if self.eat(" => ") {
            return Shape::Function(shapes, Box::new(self.shape()));
        }
        let shape = if shapes.len() == 1 { shapes.remove(0) } else { Shape::Tuple(shapes) };
        if self.eat("?") { Shape::Cell(Box::new(shape)) } else { shape }
    }

    fn named(&mut self) -> Shape {
        let name = self.word();
        let mut inner = if self.eat("[") { self.until("]", Cursor::shape) } else { Vec::new() };
        let mut next = || inner.remove(0);
        match name {
            "List" => Shape::List(Box::new(next())),
            "Map" => Shape::Map(Box::new([next(), next()])),
            "Set" => Shape::Set(Box::new(next())),
            "RDD" => Shape::Rdd(Box::new(next())),
            "Broadcast" => Shape::Broadcast(Box::new(next())),
            "Try" => Shape::Try(Box::new(next())),
            "Exception" => Shape::Exact(Type::exception()),
            "Many" => Shape::Many(Box::new(next())),
            "Option" => Shape::Option(Box::new(next())),
            "Decimal" => Shape::Decimal,
            "Split" => Shape::Split,
            "Row" => Shape::Row,
            "Group" => Shape::Group(Box::new(next())),
            "Window" => Shape::Window(Box::new(next())),
            "Reject" => Shape::Exact(Type::reject()),
            // The checker works out a record's type, from a file or from what else it knows.
            "Any" | "Record" => Shape::Any,
            "JobStats" => Shape::Exact(Type::job_stats()),
            "Stats" => Shape::Exact(Type::stats()),
            _ if name.len() == 1 => Shape::Variable(char::from(name.as_bytes()[0])),
            _ => Shape::Exact(match name {
                "Int" => Type::Int,
                "Long" => Type::Long,
                "Float" => Type::Float,
                "Double" => Type::Double,
                "NanoTimestamp" => Type::NanoTimestamp,
                "Boolean" => Type::Bool,
                "String" => Type::Str,
                "Char" => Type::Char,
                "Nothing" => Type::Nothing,
                "Random" => Type::Random,
                "DoubleAccumulator" => Type::DoubleAccumulator,
                "Regex" => Type::Regex,
                "Date" => Type::Date,
                "Timestamp" => Type::Timestamp,
                "Unit" => Type::Unit,
                "Partitioner" => Type::Partitioner,
                "Accumulator" => Type::Accumulator,
                "StorageLevel" => Type::StorageLevel,
                _ => panic!("no type `{name}` before {}", self.0),
            }),
        }
    }
}
