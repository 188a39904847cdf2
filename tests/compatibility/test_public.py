"""What is public may grow, and never shrinks."""

import re
from pathlib import Path

import pytest
import tinlatch

from lab.build import ROOT

from . import surface


@pytest.mark.parametrize("name", surface.LISTS)
def test_all_that_was_public_still_is(name):
    promised = surface.frozen(name)
    assert len(promised) > 100
    assert surface.broken(promised, set(surface.LISTS[name]()), name == "python") == []


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("f(a, b=1, *, c=2)", True),
        ("f(a=0, b=1, d=3, *, e=4, c=2)", True),
        ("f(a, b=1, c=2)", True),
        ("f(a, b=1)", False),
        ("f(a, b, *, c=2)", False),
        ("f(a, b=9, *, c=2)", False),
        ("f(x, b=1, *, c=2)", False),
        ("f(a, *, b=1, c=2)", False),
        ("f(a, b=1, *, c=2, d)", False),
        ("async f(a, b=1, *, c=2)", False),
        ("g(a, b=1, *, c=2)", False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(new, kept):
    assert (not surface.broken(["f(a, b=1, *, c=2)"], {new}, signatures=True)) == kept


def test_only_two_modules_have_public_names():
    package = Path(tinlatch.__file__).parent
    found = [*package.glob("[!_]*.py"), *package.glob("[!_]*/__init__.py")]
    found += package.glob("gateway/[!_]*.py")
    assert found == [package / "gateway" / "__init__.py"]


def test_the_manual_names_each_command_flag_and_python_name():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    commands = "\n".join(surface.command_facts())
    for command in set(re.findall(r"(?m)^tinlatch (\w+)", commands)):
        assert f"| `{command}" in page
    names = {*re.findall(r"--[\w-]+", commands), *tinlatch.__all__, *tinlatch.gateway.__all__}
    assert {name for name in names if not re.search(rf"{name}\b", manual)} == set()
