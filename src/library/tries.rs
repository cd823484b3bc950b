//! Scala's `Try`: a value, or the exception that came in its place. Both are records, with classes of their own.

use crate::data::{Value, limits};
use crate::diagnostic::{Result, Severity};
use crate::jvm::exceptions;
use crate::library::table::{higher, plain, written};
use crate::library::{Apply, INTERNAL, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Try";
    t.add("Try(value: => T): Try[T]", written("`as try`(`catch errors`(value))")).doc(
        "The value as a Success, or its error as a Failure. `toOption` gives the value or None.",
        r#"List("1", "x").flatMap(s => Try(s.toInt).toOption)"#,
        "List(1)",
    );
    t.add("Success(value: T): Try[T]", written(r#"`as try`((Some(value), ""))"#))
        .doc("A Try that holds a value. It and `Failure(e)` are patterns too.", "Success(1) == Try(1)", "true")
        .tag(Tag::TuplesArguments);
    t.add("Failure(exception: Exception): Try[T]", written("`as try`((None, exception.`exception text`))"));
    t.add("Try[T].isSuccess: Boolean", written("self.toOption.isDefined")).doc(
        "Whether it holds a value. `isFailure` is the opposite.",
        "Try(1 / 0).isSuccess",
        "false",
    );
    t.add("Try[T].isFailure: Boolean", written("self.toOption.isEmpty"));
    t.add("Try[T].getOrElse(default: => T): T", written("self.toOption.getOrElse(default)")).doc(
        "The value, or `default` for a Failure.",
        r#"Try("x".toDouble).getOrElse(0.0)"#,
        "0.0",
    );
    t.add("Try[T].get: T", written("self.toOption.getOrElse(`throw again`(self.exception))")).doc(
        "The value. A Failure is an error again.",
        "Try(1).get",
        "1",
    );
    t.add("Try[T].orElse(other: => Try[T]): Try[T]", written("if (self.isSuccess) self else other")).doc(
        "It, or `other` for a Failure.",
        "Try(1 / 0).orElse(Try(2))",
        "Success(2)",
    );
    t.add(
        "Try[T].map(f: T => U): Try[U]",
        written("if (self.isFailure) Failure(self.exception) else Try(f(self.get))"),
    )
    .doc("A Try of `f` of the value. With `flatMap`, `f` gives a Try.", "Try(0).map(1 / _).isFailure", "true");
    t.add("Try[T].flatMap(f: T => Try[U]): Try[U]", written("self.map(f).flatten"));
    t.add("Try[Try[T]].flatten: Try[T]", written("self.getOrElse(Failure(self.exception))"));
    t.add(
        "Try[T].filter|withFilter(f: T => Boolean): Try[T]",
        written(
            r#"self.map(x => if (f(x)) x else sys.error(s"NoSuchElementException: Predicate does not hold for $x"))"#,
        ),
    )
    .doc("A Failure, unless `f` holds for the value.", "Try(1).filter(_ > 1).toOption", "None");
    t.add(
        "Try[T].fold(ifFailure: Exception => Any, f: T => Any): Any",
        written("if (self.isSuccess) f(self.get) else ifFailure(self.exception)"),
    )
    .doc(
        "`ifFailure` of its exception, or `f` of its value. `foreach` runs `f` only for a Success.",
        "Try(1).fold(_ => 0, _ + 1)",
        "2",
    );
    t.add("Try[T].foreach(f: T => Any): Unit", written("self.toOption.toList.foreach(f)"));
    t.add("Try[T].recover(f: Exception => T): Try[T]", written("if (self.isSuccess) self else Try(f(self.exception))"))
        .doc(
            "For a Failure, a Try of the case that fits its exception.",
            "Try(1 / 0).recover { case _ => 0 }",
            "Success(0)",
        );
    t.add(
        "Try[T].failed: Try[Exception]",
        written(r#"Try(if (self.isFailure) self.exception else sys.error("UnsupportedOperationException: Success.failed"))"#),
    )
    .doc("Its exception, as a Try.", "Try(1 / 0).failed.get.getMessage", r#""/ by zero""#);
    t.add(r#"Exception(message: String): Exception"#, written(r#"`as exception`("java.lang.Exception: " + message)"#))
        .doc(
            "An exception for `Failure`. Its `getMessage` is the message.",
            r#"Exception("late").getMessage"#,
            r#""late""#,
        );
    t.add(
        "RuntimeException(message: String): Exception",
        written(r#"`as exception`("java.lang.RuntimeException: " + message)"#),
    );
    t.add(
        "IllegalArgumentException(message: String): Exception",
        written(r#"`as exception`("java.lang.IllegalArgumentException: " + message)"#),
    );
    t.add("Exception.getMessage: String", written(r#"self.`exception text`.replaceFirst("^[^:]*(: )?", "")"#));
    t.add("Exception.printStackTrace: Unit", written("System.err.println(self)"));

    t.section = INTERNAL;
    t.add("catch errors(value: => T): (Option[T], String)", higher(catch_errors))
        .scala("Rddsh.catchErrors[%T]($0)")
        .tag(Tag::Catches);
    t.add(
        "as try(outcome: (Option[T], String)): Try[T]",
        written("{ case class `scala.util.Try`(toOption, `exception text`); `scala.util.Try`(outcome) }"),
    );
    t.add(
        "as exception(text: String): Exception",
        written("{ case class `java.lang.Exception`(`exception text`); `java.lang.Exception`(text) }"),
    );
    t.add("Try[T].exception: Exception", written("`as exception`(self.`exception text`)"));
    t.add("Exception.class name: String", written(r#"self.`exception text`.replaceFirst("(?s):.*", "")"#));
    t.add("throw again(exception: Exception): Nothing", plain(|a, _| Err(a[0].field(0).str().into())))
        .scala("sys.error($0.productElement(0).toString)")
        .tag(Tag::QuotesUser);
}

fn catch_errors(_: &mut [Value], value: Apply) -> Result<Value> {
    match value(&mut []) {
        Ok(value) => Ok(Value::pair(value.into_some(), "")),
        Err(error) if error.severity != Severity::Error || error.is_fatal || limits::is_passed(&error.message) => {
            Err(error)
        }
        Err(error) => Ok(Value::pair(Value::None, exceptions::text_of(&error.message))),
    }
}
