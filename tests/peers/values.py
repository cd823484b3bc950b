#!/usr/bin/env python3
"""Hold rddsh's values to plain Scala, and its Decimals to DuckDB, on seeded random expressions.

Each expression is evaluated by itself and again inside a task, so that both evaluators are compared.
It needs Java 17, and pyspark (for Scala's compiler) and duckdb. `.ci/values` installs those and runs it.
"""

import argparse
import math
import random
import re
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import duckdb
import pyspark

# For each type, ways to make one. A word in angle brackets stands for an expression of that type. No whole
# number can outgrow 32 bits, and no Map or Set four items, past which Scala's order is its own.
GRAMMAR: dict[str, list[str]] = {
    "Int": [
        "(<Int> + <Int>)", "(<Int> - <Int>)", "(<Int> % 50 * (<Int> % 50))", "(<Int> / 7)", "(<Char> + <Char>)",
        "(<Char> * 3)", "(<Int> - <Char>)", "(<Int> >>> 20)", "(<Int> >> 1)", "(<Int> & <Int>)", "(<Float> % 999).toInt",
        "(<Long> % 999).toInt", "<Option>.size", "<Option>.getOrElse(<Int>)", "<Option>.fold(<Int>)(_ + 1)",
        "<Nested>.size", "<Map>.size", "<Map>.getOrElse(<Int>, 0)", "<Map>.keys.map(_ % 2).sum", "<Map>.values.sum",
        "<Set>.map(_ / 3).size", "<Set>.sum", "<Text>.size", "math.max(<Int>, <Int>)", "<String>.strip.length",
    ],
    "Long": ["(<Long> + <Int>)", "(<Int> - <Long>)", "<Int>.toLong", "(<Long> >>> 40)", "math.round(<Double> % 1e6)"],
    "Float": [
        "(<Float> + <Float>)", "(<Float> * <Int>)", "(<Long> - <Float>)", "(<Float> / 3)", "<Double>.toFloat",
        "<Int>.toFloat", "math.abs(<Float>)", "List(<Float>, <Float>, <Float>).sum", "<Float>.toString.toFloat",
    ],
    "Double": ["(<Double> + <Float>)", "(<Double> * <Int>)", "<Float>.toDouble", "(<Long> / 4.0)", "<Decimal>.toDouble"],
    "Char": ["('a' + <Int>.abs % 26).toChar", "<Char>.toUpper"],
    "String": ["(<String> + <Char>)", "(<Char> + <String>)", '("" + <Option>)', "<Long>.toString", "<Option>.mkString"],
    "Boolean": [
        "(<Float> == <Double>)", "(<Int> == <Long>)", "(<Char> < <Int>)", "<Text>.isEmpty", "<Text>.contains(<String>)",
        "<Nested>.isDefined", "(<Nested> == None)", "(<Nested> == Some(None))", "<Option>.forall(_ > 0)",
        "(<Set> == <Set>)", "(<Decimal> < <Decimal>)", "(<Decimal> == <Decimal>)", "Set(<Set>, <Set>).contains(<Set>)",
    ],
    "Option": [
        "Some(<Int>)", "<Option>.map(_ - <Int>)", "<Option>.filter(_ > 0)", "<Option>.orElse(<Option>)",
        "<Option>.flatMap(x => <Map>.get(x))", "<Map>.get(<Int>)", "<Nested>.flatten", "<String>.take(6).toIntOption",
        "<Set>.find(_ < 0)", "List(<Option>.filter(_ != 3), <Option>).max", "<Nested>.getOrElse(Some(1))", "(<Nested>.orElse(None) match { case Some(x) => x; case None => Some(0) })",
    ],
    "Text": ["Some(<String>)", "<Option>.map(_.toString.drop(1))"],
    "Nested": ["Some(<Option>)", "<Option>.map(x => <Map>.get(x))", "List(<Option>).headOption", "Map(1 -> <Option>).get(<Int>)"],
    "Map": [
        "Map(<Int> -> <Int>, <Int> -> <Int>)", "<Map>.map { case (k, v) => (v % 3, k) }", "<Map>.filter(_._2 > 0)",
        "<Map>.filterNot(_._1 > 0)", "(<Map>.take(2) ++ List(<Int> -> <Int>))", "<Map>.partition(_._1 > 0)._2",
    ],
    "Set": ["Set(<Int>, <Int>)", "<Map>.keySet", "<Set>.map(_ % 3)", "(<Set>.take(2) ++ <Set>.take(2))", "<Set>.filter(_ > 0)"],
    "Decimal": [
        "(<Decimal> + <Decimal>)", "(<Decimal> - 7)", "(<Decimal> * BigDecimal(\"1.25\"))", "<Decimal>.abs",
        "<Decimal>.setScale(1, BigDecimal.RoundingMode.HALF_EVEN)", "<Decimal>.setScale(0, BigDecimal.RoundingMode.FLOOR)",
        "BigDecimal(<Int>.toString + \".50\")", "List(<Decimal>, <Decimal>).max", "(<Decimal> % BigDecimal(\"0.7\"))",
    ],
}  # fmt: skip

LEAVES: dict[str, list[str]] = {
    "Int": ["one", "(-7)", "0", "2", "(-300)", "41"],
    "Long": ["one.toLong", "(-7L)", "5000000000L"],
    "Float": ["(one * 0.1f)", "2.5f", "(-37.19f)"],
    "Double": ["(one * 0.1)", "(-2.5)", "1234.5678"],
    "Char": ["'a'", "'Z'", "'7'"],
    "String": ['""', '" tide "', "one.toString"],
    "Boolean": ["true"],
    "Option": ["Some(one)", "List(one).find(_ > 5)"],
    "Text": ['Some("")', 'List("a").lift(one)'],
    "Nested": ["Some(List(one).lift(3))", "List(Some(one)).lift(3)"],
    "Map": ["Map(one -> 10, 0 -> -20)"],
    "Set": ["Set(one, -2)"],
    "Decimal": ['BigDecimal("0.10")', 'BigDecimal("-2.345")', "BigDecimal(one)", 'BigDecimal("12345678901234567890.125")'],
}


def expression(kind: str, depth: int, dice: random.Random) -> str:
    if depth == 0 or dice.random() < 0.15:
        return dice.choice(LEAVES[kind])
    return re.sub(r"<([A-Z]\w+)>", lambda hole: expression(hole[1], depth - 1, dice), dice.choice(GRAMMAR[kind]))


def scala_case(dice: random.Random) -> str:
    text = expression(dice.choice(list(GRAMMAR)), 3, dice)
    return dice.choice([text, text, f"{text}.hashCode", f"(1, {text}).hashCode"])


def in_scala(cases: list[str], folder: Path) -> list[str]:
    methods = "\n".join(f"def case{at}(one: Int): Any = {text}" for at, text in enumerate(cases))
    calls = "\n".join(f"println(case{at}(1))" for at in range(len(cases)))
    (folder / "Cases.scala").write_text(f"object Cases {{\n{methods}\ndef main(args: Array[String]): Unit = {{\n{calls}\n}}\n}}")
    jars = ":".join(map(str, (Path(pyspark.__file__).parent / "jars").glob("scala-*.jar")))
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}:{folder}"]
    subprocess.run([*java, "scala.tools.nsc.Main", "-usejavacp", "-nowarn", "Cases.scala"], cwd=folder, check=True)
    return subprocess.run([*java, "Cases"], check=True, capture_output=True, text=True).stdout.splitlines()


def in_rddsh(rddsh: Path, script: str, folder: Path) -> list[str]:
    done = subprocess.run([rddsh], input=script, cwd=folder, check=False, capture_output=True, text=True)
    if done.returncode or done.stderr:
        sys.exit(done.stderr)
    return done.stdout.splitlines()


def is_same_number(ours: str, theirs: str) -> bool:
    """Java 17 does not always print a number with the fewest digits."""
    is_scientific = all(re.fullmatch(r"-?\d\.\d+E-?\d+", text) for text in (ours, theirs))
    return is_scientific and len(theirs) > len(ours) and math.isclose(float(ours), float(theirs), rel_tol=1e-7)


def against_scala(rddsh: Path, count: int, dice: random.Random, folder: Path, record: Path | None) -> list[str]:
    cases = [scala_case(dice) for _ in range(count)]
    expected = in_scala(cases, folder)
    if record:
        short = {re.sub(r"\bone\b", "1", text): printed for text, printed in zip(cases, expected) if len(text) < 80}
        record.write_text("".join(f"{text}\t{printed}\n" for text, printed in sorted(short.items())))
    lines = [f"println({text}); println(parallelize(List(1), 1).map(one => {text}).first)" for text in cases]
    printed = in_rddsh(rddsh, "\n".join(["one = 1", *lines]), folder)
    return [
        f"{text}\n  Scala: {theirs}\n  rddsh: {ours}"
        for at, (text, theirs) in enumerate(zip(cases, expected, strict=True))
        for ours in dict.fromkeys(printed[2 * at : 2 * at + 2])
        if ours != theirs and not is_same_number(ours, theirs)
    ]


def decimal_case(depth: int, dice: random.Random) -> tuple[str, str]:
    """The same expression in rddsh and in SQL. Its first operand is never a literal."""
    if depth == 0:
        column = dice.choice("abc")
        return f"r.{column}", column
    ours, sql = decimal_case(depth - 1, dice)
    literal = dice.choice(["1", "-3", "0.5", "0.10", "12.125"])
    other, other_sql = dice.choice([decimal_case(0, dice), (literal, literal), ("r.n", "n")])
    sign, places = dice.choice("+-*"), dice.randint(-1, 4)
    return dice.choice(
        [
            (f"({ours} {sign} {other})", f"({sql} {sign} {other_sql})"),
            (f"({other} {sign} {ours})", f"({other_sql} {sign} {sql})"),
            (f"round({ours}, {places})", f"round({sql}, {places})"),
            (f"floor({ours})", f"floor({sql})"),
            (f"abs({ours})", f"abs({sql})"),
            (f"max({ours}, {other})", f"greatest({sql}, {other_sql})"),
            (f"(if ({ours} > {other}) {ours} else {other})", f"if({sql} > {other_sql}, {sql}, {other_sql})"),
        ]
    )


def against_duckdb(rddsh: Path, count: int, dice: random.Random, folder: Path) -> list[str]:
    def amount(digits: int, scale: int) -> Decimal:
        return Decimal(dice.randint(-(10**digits), 10**digits)).scaleb(-scale)

    db = duckdb.connect()
    db.execute("CREATE TABLE t (a DECIMAL(9, 2), b DECIMAL(15, 4), c DECIMAL(20, 1), n INTEGER)")
    db.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", [(amount(6, 2), amount(9, 4), amount(10, 1), n) for n in range(-99, 99)])
    db.execute(f"COPY t TO '{folder}/t.parquet'")
    cases = []
    for _ in range(count):
        ours, sql = decimal_case(3, dice)
        try:
            figures = db.execute(f"SELECT sum({sql}), min({sql}), max({sql}), count(DISTINCT {sql}) FROM t").fetchall()[0]
        except duckdb.Error:
            # DuckDB overflows at 18 digits where both sides have no more.
            continue
        cases.append((ours, " ".join(f"{Decimal(figure):f}" for figure in figures)))
    summary = "(s = g.sum(r => {0}), lo = g.min(r => {0}), hi = g.max(r => {0}), n = g.countDistinct(r => {0}))"
    lines = [f'x = t.summarize(g => {summary.format(text)}).first; println(s"${{x.s}} ${{x.lo}} ${{x.hi}} ${{x.n}}")' for text, _ in cases]
    printed = in_rddsh(rddsh, "\n".join(['t = parquet("t.parquet")', *lines]), folder)
    print(f"DuckDB answered {len(cases)} of {count}")
    return [f"{text}\n  DuckDB: {theirs}\n  rddsh:  {ours}" for (text, theirs), ours in zip(cases, printed, strict=True) if ours != theirs]


def differs_only_in_zeros(report: str) -> bool:
    theirs, ours = (line.split()[1:] for line in report.splitlines()[1:])
    are_numbers = all(re.fullmatch(r"-?\d+(\.\d+)?", word) for word in theirs + ours)
    return ("BigDecimal" in report or "DuckDB" in report) and are_numbers and [*map(Decimal, theirs)] == [*map(Decimal, ours)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rddsh", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--record", type=Path, help="write the shorter cases, with what Scala prints, to this file")
    args = parser.parse_args()
    dice, rddsh = random.Random(args.seed), args.rddsh.resolve()
    with tempfile.TemporaryDirectory() as folder:
        wrong = against_scala(rddsh, args.count, dice, Path(folder), args.record)
        wrong += against_duckdb(rddsh, args.count // 4, dice, Path(folder))
    padded = [report for report in wrong if differs_only_in_zeros(report)]
    print(*wrong[:40], f"{len(wrong)} differences, {len(padded)} of them only in trailing zeros", sep="\n")
    # Two Decimals of different scales seldom meet in the ways that docs/values.md names.
    return 1 if len(wrong) > len(padded) or len(padded) > args.count // 200 else 0


if __name__ == "__main__":
    sys.exit(main())
