"""Writes the C++ of the manual as source files, and prints their paths.

Usage: programs.py CHECKOUT FOLDER
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from pages import Block, Fault, all_pages, blocks_of

STANDARD_HEADERS = ["algorithm", "chrono", "future", "iostream", "map", "numeric", "stdexcept"]
INCLUDE = re.compile(r"^#include <(.*)>", re.MULTILINE)
PLAIN = "int main() {{\n{}}}\n"
DRIVER = """int main(int argc, char** argv) {{
return faro::run(argc, argv, [](faro::Context& sc) {{
{}}});
}}
"""


@dataclass
class Program:
    name: str
    source: str

    @property
    def is_driver(self) -> bool:
        return "faro::run(" in self.source

    @property
    def prints(self) -> list[str]:
        return re.findall(r"// Prints (.*)", self.source)


def placed(blocks: list[Block]) -> str:
    """The compiler's messages then name the page."""
    return "".join(f'#line {block.line} "{block.page}"\n{block.code}' for block in blocks)


def programs_of(page: str, blocks: list[Block]) -> list[Program]:
    def having(role: str) -> list[Block]:
        return [block for block in blocks if block.role == role]

    sources = [placed([block]) for block in having("program")]
    top, body = placed(having("top")), placed(having("body"))
    if top or body:
        drives = re.search(r"\bsc\b", body) is not None
        headers = ["faro/faro.h"] * drives + STANDARD_HEADERS + INCLUDE.findall(body)
        includes = "".join(f"#include <{header}>\n" for header in headers)
        body = INCLUDE.sub("", body)
        sources.append(includes + top + (DRIVER if drives else PLAIN).format(body))
    return [Program(f"docs_{Path(page).stem}_{i}", source) for i, source in enumerate(sources)]


def write_sources(checkout: Path, folder: Path) -> None:
    for page in all_pages(checkout):
        try:
            blocks = blocks_of(checkout, page)
        except Fault:
            continue  # The page's test reports it, and the rest of the build goes on.
        for program in programs_of(page, blocks):
            path = folder / f"{program.name}.cpp"
            if not path.exists() or path.read_text(encoding="utf-8") != program.source:
                path.write_text(program.source, encoding="utf-8")
            print(path, end=";")


if __name__ == "__main__":
    write_sources(Path(sys.argv[1]), Path(sys.argv[2]))
