//! What a script asks of the process around it: to end, its environment, and whether a path exists.

use crate::data::Value;
use crate::data::text::quoted;
use crate::library::table::{effect, fact, plain, written};
use crate::library::{Effect, Fact, Table, Tag};
use crate::system::environment;

pub fn add(t: &mut Table) {
    t.section = "Scripts";
    // The system keeps only the low byte.
    t.add(" sys.exit|System.exit(code: Int = 0): Nothing", effect(|a, _| Effect::Exit(a[0].int() as u8)))
        .doc(
            "Ends the script, or the shell, with this exit code, and prints nothing.",
            r#"if (args.size > 9) sys.exit(2) else "on""#,
            r#""on""#,
        )
        .scala("sys.exit(#0)")
        .tag(Tag::Exits);
    t.add(" sys.env(): Map[String, String]", plain(|_, _| Ok(all_variables())))
        .doc(
            "The environment's variables. Their values stay out of reports, pictures and exports.",
            r#"sys.env.getOrElse("NO_SUCH_VARIABLE", "none")"#,
            r#""none""#,
        )
        .scala("Rddsh.OrderedMap.from(sys.env.toVector.sorted)");
    // These are not asked of the whole map, so that a report knows which values to hide.
    t.add(" sys.env.get(name: String): Option[String]", plain(|a, _| Ok(environment::variable(a[0].str()).into())))
        .scala("sys.env.get($0)");
    t.add(" sys.env.apply(name: String): String", plain(|a, _| needed_variable(a[0].str()))).scala("sys.env($0)");
    t.add(
        " sys.env.getOrElse(name: String, default: => String): String",
        written("sys.env.get(name).getOrElse(default)"),
    );
    t.add(" sys.env.contains(name: String): Boolean", written("sys.env.get(name).isDefined"));
    t.add(" System.getenv(name: String): String?", written("sys.env.get(name).orNull"));
    t.add("pathExists(path: String): Boolean", fact(Fact::PathExists))
        .doc(
            "Whether there is such a file or folder now, or any that matches such a glob.",
            r#"pathExists("no-such-folder/*.csv")"#,
            "false",
        )
        .scala("Rddsh.pathExists($sc, $0)");
}

fn all_variables() -> Value {
    let pairs: Vec<Value> =
        environment::variables().iter().map(|(name, value)| Value::pair(name.as_str(), value.as_str())).collect();
    Value::map(&pairs)
}

fn needed_variable(name: &str) -> Result<Value, String> {
    let missing = || format!("the environment has no variable {}; give a default with sys.env.getOrElse", quoted(name));
    environment::variable(name).map(Value::from).ok_or_else(missing)
}
