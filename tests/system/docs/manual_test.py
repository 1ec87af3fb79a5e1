"""The manual is complete, its links lead somewhere, and a wrong page fails its test.

Usage: manual_test.py CHECKOUT BUILD
"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pages import Fault, all_pages, parse
from programs import Program
from run_page import Sandbox, check_commands, check_excerpt, check_program

CHECKOUT, BUILD = Path(sys.argv[1]), Path(sys.argv[2])
TEXTS = {page: (CHECKOUT / page).read_text(encoding="utf-8") for page in all_pages(CHECKOUT)}


def faro(*arguments: str) -> str:
    return subprocess.check_output([BUILD / "bin/faro", *arguments], encoding="utf-8")


class Manual(unittest.TestCase):
    def assert_named(self, names: list[str]) -> None:
        words = {word.rstrip(".") for word in re.findall(r"[\w.-]+", "\n".join(TEXTS.values()))}
        self.assertTrue(names)
        self.assertEqual([name for name in names if name not in words], [], "no page names these")

    def test_names_each_option(self) -> None:
        commands = re.findall(r"^  (\w\S*)", faro("--help"), re.MULTILINE)
        helps = "".join(faro(command, "--help") for command in commands)
        self.assert_named(re.findall(r"--[\w-]+", helps))

    def test_names_each_setting(self) -> None:
        self.assert_named(re.findall(r"^spark\.\S+", faro("conf"), re.MULTILINE))

    def test_names_each_build_option(self) -> None:
        files = [CHECKOUT / "CMakeLists.txt", *CHECKOUT.glob("cmake/*.cmake")]
        text = "".join(file.read_text(encoding="utf-8") for file in files)
        self.assert_named(re.findall(r'\((FARO_\w+) "(?:" CACHE|\w)', text))

    def test_links_lead_somewhere(self) -> None:
        for page, text in TEXTS.items():
            prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL)
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page, link=name, anchor=anchor):
                    target = (CHECKOUT / page).parent / name if name else CHECKOUT / page
                    self.assertTrue(target.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                        anchors = [re.sub(r"[^\w -]", "", title.lower()) for title in titles]
                        self.assertIn(anchor, [each.replace(" ", "-") for each in anchors])


class WrongPage(unittest.TestCase):
    def test_a_block_needs_a_role(self) -> None:
        for text in [
            "```\nx\n```",
            "```cpp\nx\n```",
            "~~~sh\nx\n~~~",
            "```sh skip\nx\n```",
            "```sh body\nx\n```",
            "```sh run\nx",
            "Prose.\n\n    x",
            "1. Prose.\n\n       x",
        ]:
            with self.subTest(text), self.assertRaises(Fault):
                parse("page", text)

    def test_code_must_do_what_it_says(self) -> None:
        with tempfile.TemporaryDirectory() as home:
            sandbox = Sandbox(CHECKOUT, BUILD, Path(home))
            for text in [
                "```sh run\nfalse | cat\ntrue\n```",
                "```sh run\necho 1\n```\n```text output\n2\n```",
                "```c file=unused.c\n```\n```sh run\ntrue\n```",
            ]:
                with self.subTest(text), self.assertRaises(Fault):
                    check_commands(sandbox, parse("page", text))
            with self.assertRaisesRegex(Fault, "should print"):
                check_program(sandbox, Program("docs_README_0", "// Prints a lie"), [])

    def test_an_excerpt_must_be_in_its_file(self) -> None:
        with self.assertRaises(Fault):
            check_excerpt(CHECKOUT, parse("page", "```c from=CMakeLists.txt\nx\n```")[0])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
