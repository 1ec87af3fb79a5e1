"""Seeded random expressions over a table of edge values, made from faro's table of functions."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from engines import Answer, Faro, Spark, difference
from values import HINTS, POOLS, SMALL, STRING_COLUMNS

ROWS = 32
SCALAR, AGGREGATE, WINDOW, GENERATOR = range(4)
# Their answers are not the same twice, may break a tie either way, or are errors by design.
LEFT_OUT = set(
    "now current_timestamp localtimestamp current_date curdate rand random randn uuid shuffle "
    "raise_error assert_true approx_count_distinct case aes_encrypt mode".split()
)
BUILDS_MAP = re.compile(r"\b(map|map_concat|map_from_\w+|str_to_map|transform_keys)\(")
INFIX = set("+ - * / % div & | ^ = == != <> < <= > >= <=> << >> >>> and or ||".split())
# The types that fit a kind of parameter as they are.
KINDS = {
    "byte": "tinyint",
    "short": "smallint",
    "long": "bigint",
    "timestamp": "timestamp$",
    "ntz": "timestamp_ntz",
    "int": "int$",
    "days": "(tiny|small)?int$",
    "integral": r"\w*int$",
    "number": r"\w*int$|float|double|decimal",
    "operand": r"\w*int$|float|double|decimal",
    "ym": "interval(year|month)",
    "dt": "interval(day|hour|minute|second)",
    "calendar": "interval$",
    **dict.fromkeys(["any", "ordered", "T", "lambda"], ""),
}


@dataclass
class Row:
    role: int
    name: str
    parameters: list[str]


def spelled(name: str, arguments: list[str]) -> str:
    if name in INFIX:
        return "(" + f" {name} ".join(arguments) + ")"
    first, *rest = arguments or [""]
    match name:
        case "[]":
            return f"({first})[{rest[0]}]"
        case "in":
            return f"({first} IN ({', '.join(rest)}))"
        case "between":
            return f"({first} BETWEEN {' AND '.join(rest)})"
        case "like" | "ilike":
            return f"({first} {name} {' ESCAPE '.join(rest)})"
        case "when":
            words = ["WHEN", "THEN"] * (len(arguments) // 2) + ["ELSE"]
            return f"CASE {' '.join(map(' '.join, zip(words, arguments, strict=False)))} END"
    return f"{name}({', '.join(arguments)})"


class Generator:
    def __init__(self, faro: Faro, spark: Spark, seed: int) -> None:
        self.faro, self.spark, self.random = faro, spark, random.Random(seed)
        self.hints = {name: hints for names, hints in HINTS.items() for name in names.split()}
        self.rows = [
            Row(int(role), name, parameters.split())
            for role, names, parameters in (row.split("\t") for row in faro.words("rows")[1:])
            for name in names.split()
            if name not in LEFT_OUT
        ]
        self.columns: dict[str, list[str]] = defaultdict(list)
        self.literals = {kind.replace(" ", ""): pool for kind, pool in POOLS.items()}
        # Those on which both engines agreed to the letter. They become arguments.
        self.proven: dict[str, list[str]] = defaultdict(list)
        self.counts = Counter[str]()
        # The rows for which only Spark has a value, by expression.
        self.refused = Counter[str]()
        self.make_table()

    def make_table(self) -> None:
        cells = {"id": [str(i) for i in range(ROWS)], "small": self.column("int", SMALL[:-1])}
        for kind, pool in POOLS.items():
            for copy in range(2):
                name = re.sub(r"\W", "_", kind) + f"_{copy}"
                cells[name] = self.column(kind, pool)
                self.columns[kind.replace(" ", "")].append(name)
        for name, pool in STRING_COLUMNS.items():
            cells[name] = self.column("string", pool)
            self.columns["string"].append(name)
        rows = ", ".join(f"({', '.join(row)})" for row in zip(*cells.values(), strict=True))
        self.cells = cells
        query = f"SELECT * FROM VALUES {rows} t({', '.join(cells)})"
        self.faro.tell("table", query)
        self.table = self.spark.session.sql(query)
        self.table.createOrReplaceTempView("t")

    def column(self, kind: str, pool: list[str]) -> list[str]:
        values = [f"CAST({value} AS {kind})" for value in [*pool, "NULL"]]
        values = (values * ROWS)[: max(ROWS, len(values))]
        self.random.shuffle(values)
        return values[:ROWS]

    def value(self, kind: str, must_be_literal: bool = False) -> str:
        draw = self.random.random()
        if draw < 0.02:
            return "NULL"
        if must_be_literal or draw < 0.2:
            return self.random.choice(self.literals.get(kind, ["NULL"]))
        if self.proven[kind] and (draw < 0.45 or kind not in self.columns):
            return self.random.choice(self.proven[kind])
        return self.random.choice(self.columns.get(kind, ["NULL"]))

    def kind_for(self, word: str) -> str:
        # Any other type tries the implicit casts.
        pattern = "" if self.random.random() < 0.15 else KINDS.get(word, re.escape(word))
        kinds = list(self.columns) + ([*self.proven] if self.random.random() < 0.2 else [])
        return self.random.choice([k for k in kinds if re.match(pattern, k)] or ["interval"])

    def call(self, row: Row) -> str:
        parameters = []
        for parameter in row.parameters:
            if parameter.endswith("..."):
                parameters += [parameter] * self.random.randrange(3)
            elif re.search("[?=]", parameter) and self.random.random() < 0.4:
                break
            else:
                parameters.append(parameter)
        arguments: list[str] = []
        kinds: dict[str, str] = {}
        for place, parameter in enumerate(parameters):
            word = re.split("[~!?.=]", parameter)[0]
            if word not in kinds or self.random.random() < 0.4:
                kinds[word] = self.kind_for(word)
            hints = self.hints.get(row.name, {}).get(place)
            literal = "!" in parameter
            arguments.append(
                self.random.choice(hints) if hints else self.value(kinds[word], literal)
            )
        return spelled(row.name, arguments)

    def cast(self) -> str:
        kinds = [*POOLS, "string", "string", "decimal(10,0)", "interval hour", "array<bigint>"]
        source = self.value(self.random.choice([*self.columns, "string", "string"]))
        return f"{self.random.choice(['', 'try_'])}cast({source} AS {self.random.choice(kinds)})"

    def question(self, row: Row | None) -> tuple[str, Answer] | None:
        """One that faro accepts, if a few tries find one."""
        for _ in range(6):
            text = self.cast() if row is None else self.call(row)
            if row is None or row.role == SCALAR:
                answer = self.faro.ask("each", text)
            else:
                if row.role == WINDOW or (row.role == AGGREGATE and self.random.random() < 0.3):
                    text += " OVER (ORDER BY id)"
                answer = self.faro.ask("query", f"SELECT {text} FROM t")
            if answer.broken or (not answer.error and text != "unix_timestamp()"):
                return text, answer
        return None

    def round(self, share: float) -> list[str]:
        """Asks about that share of the rows of the table, and returns the faults."""
        chosen: list[Row | None] = [row for row in self.rows if self.random.random() < share]
        batches = defaultdict(list)
        for row in chosen + [None] * int(80 * share):
            if found := self.question(row):
                batches[WINDOW if " OVER " in found[0] else row.role if row else SCALAR].append(
                    found
                )
        faults = []
        for role, batch in batches.items():
            for start in range(0, len(batch), 40):
                part = batch[start : start + 40]
                others = self.ask_spark(role, [text for text, _ in part])
                for (text, ours), theirs in zip(part, others, strict=True):
                    if fault := self.judge(role, text, ours, theirs):
                        faults.append(f"{text}: {fault}")
        return faults

    def ask_spark(self, role: int, texts: list[str]) -> list[Answer]:
        if role == GENERATOR:
            return [self.spark.query(f"SELECT {text} FROM t") for text in texts]
        return self.spark.together(self.table, texts, guarded=role == SCALAR)

    def judge(self, role: int, text: str, ours: Answer, theirs: Answer) -> str:
        if role == GENERATOR or text.startswith("collect_set"):
            for side in (ours, theirs):
                side.rows = sorted(side.rows if role == GENERATOR else map(letters, side.rows))
        if BUILDS_MAP.search(text) and "!" in theirs.rows:
            # After an error, Spark keeps the keys of that row for the next.
            del ours.rows[theirs.rows.index("!") + 1 :], theirs.rows[theirs.rows.index("!") + 1 :]
        if "NULL" in text:
            # Spark is of two minds about the type of a bare NULL, and faro takes it anywhere.
            if "DATATYPE_MISMATCH" in theirs.error and set(ours.rows) <= {"null", "!"}:
                return ""
            # Spark's optimizer does not compute what stands beside a NULL either.
            pairs = zip(ours.rows, theirs.rows, strict=False)
            theirs.rows = [a if (a, b) == ("null", "!") else b for a, b in pairs] or theirs.rows
        fault = difference(text, ours, theirs)
        self.counts["expressions"] += 1
        self.counts["values"] += sum(row != "!" for row in theirs.rows)
        self.refused[text] += sum(
            a == "!" != b for a, b in zip(ours.rows, theirs.rows, strict=False)
        )
        is_same = (ours.types, ours.rows) == (theirs.types, theirs.rows)
        if role == SCALAR and is_same and len(text) < 150 and ours.rows.count("!") < ROWS // 4:
            self.proven[ours.types].append(text)
        if found := re.match(r"row (\d+)", fault if role != GENERATOR else ""):
            used = [name for name in self.cells if re.search(rf"\b{name}\b", text)]
            fault += " with " + ", ".join(self.cells[name][int(found[1])] for name in used)
        return fault


def letters(text: str) -> str:
    return "".join(sorted(text))
