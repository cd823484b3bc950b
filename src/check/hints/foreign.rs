//! Names from Python, from the DataFrame API and from the Scala that is left out, each with what to write.

use crate::data::Type;
use crate::data::text::quoted;
use crate::diagnostic::{Diagnostic, nearest};
use crate::library;
use crate::syntax::NO_MUTABLE_COLLECTIONS;
use crate::syntax::ast::{ExprKind, Link, LinkKind, Literal, Name};
use crate::system::HELP_FOR_LEAVING;

/// Names with spaces between them, what is wrong with them, and the way out.
struct Absent(&'static str, &'static str, &'static str);

const PYTHON: &str = "is Python";
const LEFT_OUT: &str = "is not supported";
const MUTABLE: &str = "is a mutable collection, and there are none";
const CHANGES: &str = "changes a collection, and none is mutable";
const DATAFRAME: &str = "belongs to the DataFrame API, and there are only RDDs here";
const HADOOP: &str = "is for Hadoop's formats, which are not supported";

const NAMES: &[Absent] = &[
    Absent("True", PYTHON, "write true"),
    Absent("False", PYTHON, "write false"),
    Absent("len", PYTHON, "write xs.size or text.length"),
    Absent("str", PYTHON, "write x.toString"),
    Absent("int", PYTHON, "write x.toInt"),
    Absent("float", PYTHON, "write x.toDouble"),
    Absent("exit quit", "is not a function", HELP_FOR_LEAVING),
    Absent("help", "is not a function", "write :help"),
    Absent("return", "can only end a def", "use find, takeWhile or exists to leave a loop early"),
    Absent(
        "ArrayBuffer ListBuffer Buffer Queue Stack PriorityQueue ArrayList",
        MUTABLE,
        "write var xs = List[Int](), and xs :+= x to add; in a fold, give xs :+ x",
    ),
    Absent(
        "HashSet TreeSet SortedSet",
        MUTABLE,
        "write var seen = Set[Int](), and seen += x to add; in a fold, give seen + x",
    ),
    Absent(
        "HashMap TreeMap LinkedHashMap",
        MUTABLE,
        "write var m = Map[String, Int](), and m += (k -> v) to add; in a fold, give m + (k -> v)",
    ),
    Absent("StringBuilder StringBuffer", MUTABLE, "write mkString, or keep a String in a var and use +="),
    Absent("mutable", "holds mutable collections, and there are none", NO_MUTABLE_COLLECTIONS),
    Absent(
        "Ordering",
        "is not a value",
        "pass it to top, takeOrdered, max, min or sorted, as in top(3)(Ordering.by(_._2))",
    ),
    Absent("BigInt", LEFT_OUT, "an Int has 64 bits, and a BigDecimal has 38 digits"),
    Absent(
        "SimpleDateFormat LocalDate LocalDateTime DateTimeFormatter Date Calendar",
        LEFT_OUT,
        "write date(2026, 3, 4), today() or text.toDate(\"dd/MM/yyyy\") for a date, and format(…) to show it",
    ),
    Absent("PrintWriter FileWriter BufferedWriter", LEFT_OUT, "write parallelize(lines).saveAsTextFile(path)"),
    Absent("File Files Paths FileSystem", LEFT_OUT, "to test for a file or a folder, write pathExists(path)"),
    Absent("SaveMode", DATAFRAME, "write mode = \"append\", \"overwritePartitions\" or \"overwrite\""),
    Absent("Source", LEFT_OUT, "write textFile(path).collect() for a file's lines"),
    Absent(
        "Pattern Regex",
        LEFT_OUT,
        "a regex is a String: write text.matches(regex), findAll(regex) or captures(regex)",
    ),
    Absent(
        "Row col lit sqlContext SQLContext StructType",
        DATAFRAME,
        "csv, json and parquet give RDDs of records, whose fields are read as _.name",
    ),
];

const OF_RDDS: &[Absent] = &[
    Absent(
        "toDF toDS",
        DATAFRAME,
        "name the fields with map(p => (word = p._1, n = p._2)), and see the rows with take(20)",
    ),
    Absent("show", DATAFRAME, "write take(20), or :submit it"),
    Absent("selectExpr", DATAFRAME, "write select(\"a\", \"b\"), or map(row => (total = row.a + row.b))"),
    Absent("withColumnRenamed", DATAFRAME, "write rename(\"old\" -> \"new\")"),
    Absent("where", DATAFRAME, "write filter(row => …)"),
    Absent("withColumn", DATAFRAME, "write map(row => row ++ (name = …))"),
    Absent("orderBy sort", DATAFRAME, "write sortBy(row => …)"),
    Absent("agg", DATAFRAME, "write summarize(_.key, g => (total = g.sum(_.price)))"),
    Absent("limit", DATAFRAME, "write take(n)"),
    Absent("printSchema schema columns", DATAFRAME, "write :type or :describe before it"),
    Absent("write", DATAFRAME, "write saveAsCsv(path), saveAsJson(path) or saveAsParquet(path)"),
    Absent("rdd", DATAFRAME, "this is an RDD already, so leave out .rdd"),
    Absent("pipe", LEFT_OUT, "save the rows with saveAsTextFile, and give them to the program"),
    Absent(
        "saveAsSequenceFile saveAsObjectFile saveAsHadoopFile saveAsNewAPIHadoopFile",
        HADOOP,
        "write saveAsParquet(path), and read it with parquet(path)",
    ),
    Absent("dependencies", LEFT_OUT, "write toDebugString, or :lineage before it"),
    Absent("getCheckpointFile", LEFT_OUT, "write isCheckpointed; :storage lists the checkpoints"),
    Absent("sampleByKeyExact", LEFT_OUT, "write sampleByKey, whose counts are near the fractions"),
    Absent(
        "countAsync collectAsync takeAsync foreachAsync foreachPartitionAsync",
        "is not supported, as jobs run one at a time",
        "leave out Async",
    ),
];

const OF_LISTS: &[Absent] = &[
    Absent(
        "next hasNext",
        "is for iterators, and here an iterator is a list",
        "write for (x <- rows), rows.map(…), rows.head or rows.sliding(2)",
    ),
    Absent("append add addOne push", CHANGES, "write xs :+ item, or xs :+= item for a var"),
    Absent("update", CHANGES, "write xs.updated(index, item)"),
    Absent("toBuffer", MUTABLE, "leave it out, and keep the list in a var"),
    Absent("sort", PYTHON, "write sorted"),
    Absent("par", LEFT_OUT, "write parallelize(xs)"),
];

const OF_TEXT: &[Absent] =
    &[Absent("lower", PYTHON, "write toLowerCase"), Absent("upper", PYTHON, "write toUpperCase")];

const OF_CONTEXTS: &[Absent] = &[
    Absent(
        "sequenceFile objectFile hadoopFile newAPIHadoopFile newAPIHadoopRDD binaryFiles",
        HADOOP,
        "write textFile, csv, json or parquet",
    ),
    Absent("accumulator", "left Spark in version 3", "write longAccumulator(\"name\"), and add(n) to add"),
    Absent("collectionAccumulator", MUTABLE, "filter the rows that it would gather, and collect() them"),
    Absent(
        "register",
        "is for an accumulator of your own, and there are no classes",
        "write longAccumulator or doubleAccumulator, or use aggregate",
    ),
    Absent("getPersistentRDDs", LEFT_OUT, "write :storage"),
];

fn absent(among: &[Absent], name: &Name) -> Option<Diagnostic> {
    let Absent(_, why, help) = among.iter().find(|entry| entry.0.split(' ').any(|known| known == name.text))?;
    Some(Diagnostic::error(format!("`{}` {why}", name.text)).at(name.span, "not in rddsh").help(*help))
}

/// What other programs call a parameter, and what it is called here.
const PARAMETERS: &[(&str, &str)] = &[
    ("delimiter delim separator", "sep"),
    ("nullValue nullValues nullstr na_values", "nulls"),
    ("schema dtype dtypes columns", "types"),
    ("charset", "encoding"),
    ("skiprows skipRows", "skip"),
    ("hasHeader headers", "header"),
    ("mode on_bad_lines ignore_errors", "onError"),
    ("partition_cols partitionCols", "partitionBy"),
    ("saveMode append if_exists", "mode"),
    ("reverse descending desc", "ascending"),
    ("joinType", "how"),
];

pub fn parameter_for(foreign: &str) -> Option<&'static str> {
    PARAMETERS.iter().find(|(names, _)| names.split(' ').any(|name| name == foreign)).map(|(_, own)| *own)
}

pub fn absent_name(name: &Name, links: &[Link]) -> Option<Diagnostic> {
    // Some lines of SQL parse, as words between words are calls.
    let is_sql = ["select", "insert", "delete", "create"].contains(&name.text.to_lowercase().as_str());
    if is_sql && links.first().is_some_and(|link| !matches!(link.kind, LinkKind::Call(_))) {
        let error = Diagnostic::error("this is SQL, and rddsh reads Spark's Scala").at(name.span, "SQL");
        return Some(
            error.help("on an RDD of records, write filter, select, summarize, joinOn, sortBy and saveAsParquet"),
        );
    }
    let member =
        links.first().and_then(|link| if let LinkKind::Member(member) = &link.kind { Some(member) } else { None });
    let of_package = member.filter(|_| name.text == "mutable").and_then(|member| absent(NAMES, member));
    of_package.or_else(|| absent(NAMES, name)).or_else(|| {
        // A class that rddsh has some members of, such as `System`.
        let (member, start) = (member?, format!("{}.", name.text));
        let known: Vec<&str> = library::all()
            .iter()
            .flat_map(library::Signature::names)
            .filter_map(|known| known.strip_prefix(&start))
            .collect();
        known.first()?;
        let error = Diagnostic::error(format!("`{start}{}` {LEFT_OUT}", member.text));
        Some(error.at(member.span, "not in rddsh").note(format!("{} has {}", name.text, known.join(", "))))
    })
}

pub fn absent_member(name: &Name, of: &Type) -> Option<Diagnostic> {
    match of.required() {
        Type::Rdd(rows) if !rows.field_names().contains(&name.text) => absent(OF_RDDS, name),
        Type::List(_) | Type::Set(_) | Type::Map(..) => absent(OF_LISTS, name),
        Type::Str => absent(OF_TEXT, name),
        _ => None,
    }
}

pub fn absent_setup(class: &str, name: &Name) -> Diagnostic {
    absent(OF_CONTEXTS, name).unwrap_or_else(|| {
        let functions = library::all().iter().filter(|form| form.has(library::Tag::OnContext)).map(|form| form.name);
        let error = Diagnostic::error(format!("`{}` of a {class} {LEFT_OUT}", name.text));
        error.at(name.span, "not in rddsh").maybe_help(nearest(&name.text, functions))
    })
}

/// For a member of a SparkSession. If the links go on to read a file, the help reads the same one.
pub fn dataframe(name: &Name, links: &[Link]) -> Diagnostic {
    let reading = links.windows(2).find_map(|pair| {
        let (LinkKind::Member(method), LinkKind::Call(arguments)) = (&pair[0].kind, &pair[1].kind) else { return None };
        let reader = match method.text.as_str() {
            "text" | "textFile" => "textFile",
            reader @ ("csv" | "json" | "parquet") => reader,
            _ => return None,
        };
        Some(match &arguments.first()?.value.kind {
            ExprKind::Literal(Literal::Str(path)) => format!("write {reader}({})", quoted(path)),
            ExprKind::Name(path) => format!("write {reader}({path})"),
            _ => format!("write {reader}(path)"),
        })
    });
    let help = match name.text.as_str() {
        "read" => Some(reading.unwrap_or("write csv(path), json(path), parquet(path) or textFile(path)".into())),
        "range" => Some("write sc.range(start, end)".into()),
        "createDataFrame" | "createDataset" => Some("write parallelize(rows)".into()),
        "sql" => Some("on an RDD of records, write filter, summarize, joinOn and sortBy".into()),
        _ => None,
    };
    Diagnostic::error(format!("`{}` {DATAFRAME}", name.text)).at(name.span, "this needs a DataFrame").maybe_help(help)
}
