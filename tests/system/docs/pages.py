"""The code blocks of the manual. CONTRIBUTING.md says what their roles mean."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

# The pages whose blocks are not run, and why.
NOT_RUN = {
    "docs/clusters.md": "its commands need a cluster, and have tests that start one",
    "docs/performance.md": "its benchmarks take many minutes, and need an idle machine",
    "docs/reliability.md": "its commands are longer runs of tests that run anyway",
}

ROLES_OF_A_LANGUAGE = {"text": {"", "output"}, "sh": {"run"}, "cpp": {"program", "top", "body"}}
ROLES_WITH_A_VALUE = {"file", "from", "skip"}


class Fault(Exception):
    pass


@dataclass
class Block:
    page: str
    line: int  # Of its first line of code.
    language: str
    role: str
    value: str
    needs: str  # An environment variable, without which it cannot run.
    lines: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"

    @property
    def code(self) -> str:
        return "".join(line + "\n" for line in self.lines)


def all_pages(checkout: Path) -> list[str]:
    paths = [*checkout.glob("*.md"), *checkout.glob("docs/*.md")]
    return sorted(str(path.relative_to(checkout)) for path in paths)


def open_block(page: str, line: int, info: str) -> Block:
    language, *words = shlex.split(info) or [""]
    marks = dict(word.partition("=")[::2] for word in words)
    needs = marks.pop("needs", "")
    role, value = next(iter(marks.items()), ("", ""))
    known = ROLES_WITH_A_VALUE if value else ROLES_OF_A_LANGUAGE.get(language, set())
    if len(marks) > 1 or role not in known:
        raise Fault(f"{page}:{line}: give this block one of the roles in CONTRIBUTING.md")
    return Block(page, line + 1, language, role, value, needs)


def parse(page: str, text: str) -> list[Block]:
    blocks: list[Block] = []
    indent: int | None = None  # Of the fence that is open.
    margin = 0  # Of the prose, which is further right in a list.
    previous = ""
    for number, line in enumerate(text.splitlines(), 1):
        depth = len(line.expandtabs(4)) - len(line.lstrip())
        fence = re.match(r"\s*(?:```+|~~~+)(.*)", line)
        if indent is not None:
            if fence:
                indent = None
            else:
                blocks[-1].lines.append(line[indent:])
        elif fence:
            indent = depth
            blocks.append(open_block(page, number, fence[1]))
        elif line.strip() and not previous.strip() and depth >= margin + 4:
            raise Fault(f"{page}:{number}: put this block between fences, and give it a role")
        elif item := re.match(r"\s*(-|\d+\.) ", line):
            margin = item.end()
        elif line.strip():
            margin = min(margin, depth)
        previous = line
    if indent is not None:
        raise Fault(f"{blocks[-1].place}: this block does not end")
    return blocks


def blocks_of(checkout: Path, page: str) -> list[Block]:
    return [] if page in NOT_RUN else parse(page, (checkout / page).read_text(encoding="utf-8"))
