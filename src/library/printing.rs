//! Printing, and formats.

use crate::data::text::to_string;
use crate::data::{Type, Value};
use crate::jvm::format;
use crate::library::table::{effect, plain, recipe, written};
use crate::library::{Call, Effect, INTERNAL, Recipe, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Printing";
    t.add(
        r#"println(value: Any = ""): Unit"#,
        effect(|a, call| Effect::Print(to_string(&a[0], call.argument(0)) + "\n")),
    )
    .doc("Prints a line of plain text. Lines from tasks come in partition order.", r#"println("ready")"#, "ready")
    .tags([Tag::Prints, Tag::TuplesArguments]);
    t.add("print(value: Any): Unit", effect(|a, call| Effect::Print(to_string(&a[0], call.argument(0)))))
        .doc(
            "Prints with no line end. A line shows once it is ended, or when something else is shown.",
            r#"print("a"); printf("%d%n", 1)"#,
            "a1",
        )
        .tags([Tag::Prints, Tag::TuplesArguments]);
    t.add("printf(format: String, values: Any*): Unit", recipe(Recipe::Printf));
    t.add(r#" System.err.println|err.println(value: Any = ""): Unit"#, written(r#"`write to log`(s"$value\n")"#))
        .doc(
            "The same on standard error. So are `System.err.print` and `printf`, and those of `Console.err`.",
            r#"System.err.println("late"); 1"#,
            "1",
        )
        .tags([Tag::Prints, Tag::TuplesArguments]);
    t.add(" System.err.print|err.print(value: Any): Unit", written(r#"`write to log`(s"$value")"#))
        .tags([Tag::Prints, Tag::TuplesArguments]);
    t.add(" System.err.printf|err.printf(format: String, values: Any*): Unit", recipe(Recipe::Printf))
        .tag(Tag::ToStandardError);
    t.add("String.format(values: Any*): String", plain(formatted))
        .doc(
            "Fills in `%s %d %f %e %g %x %o %b %c %n %%`, with flags, widths and decimals, as Java does. So does \
         `f\"$x%.2f\"`.",
            r#""%-3s%05.1f".format("a", 2.25)"#,
            r#""a  002.3""#,
        )
        .scala("Rddsh.format(@*)")
        .scala_if(may_show_bits, "Rddsh.format(~*)");
    t.add(" String.format(format: String, values: Any*): String", plain(formatted))
        .scala("Rddsh.format(@*)")
        .scala_if(may_show_bits, "Rddsh.format(~*)");
    t.add("Any.formatted(format: String): String", written("format.format(self)"));

    t.section = INTERNAL;
    t.add("write to log(text: String): Unit", effect(|a, _| Effect::Log(a[0].str().into())))
        .tags([Tag::Prints, Tag::ToStandardError]);
    t.add(r#"f""(format: String, values: Any*): String"#, plain(formatted))
        .scala("Rddsh.format(@*)")
        .scala_if(may_show_bits, "Rddsh.format(~*)");
}

/// `%x` and `%o` show 32 bits of a negative Int, and 64 of a Long.
fn may_show_bits(call: &dyn Call) -> bool {
    let shows_bits = |rest: &str| rest.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with(['x', 'X', 'o']);
    call.constant(0).is_none_or(|format| format.str().split('%').skip(1).any(shows_bits))
}

fn formatted(args: &mut [Value], call: &dyn Call) -> Result<Value, String> {
    let types: Vec<&Type> = (1..args.len()).map(|at| call.argument(at)).collect();
    format(args[0].str(), &args[1..], &types).map(Value::from)
}
