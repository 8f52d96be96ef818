"""The examples in the manual give the output that it shows."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(name, language):
    return "".join(re.findall(f"```{language}\n(.*?)```", PAGES[name].read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "pycon")])
def test_python_examples(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = doctest.DocTestParser().get_doctest(blocks(name, "pycon"), {}, name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "console")])
def test_command_examples(name, podom):
    shutil.copytree(ROOT / "examples", "examples")
    for example in blocks(name, "console").split("$ podom ")[1:]:
        line, _, shown = example.partition("\n")
        run = podom(line)
        assert run.status == 0, run.err
        assert doctest.OutputChecker().check_output(shown, run.out, LOOSELY), run.out


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[name].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
