"""The library links into firmware that has nothing else, and brings only what is named."""

import re

import pytest

from lab import build, machine
from lab.bench import elf

HEADERS = "".join(path.read_text() for path in (build.ROOT / "include/tinlatch").glob("*.h"))
CHANNEL = sorted(set(re.findall(r"\b(tnl_channel_\w+)\(", HEADERS)))
SUITES = re.findall(r"extern const tnl_suite (\w+);", HEADERS)
LINKS = re.findall(r"extern const tnl_link (\w+);", HEADERS)

on_bare_metal = pytest.mark.parametrize("target", machine.ARM_CORES)


def symbols(target, *options):
    """The names in the archive, each with its kind as nm gives it."""
    nm = build.run(build.COMPILERS[target][0], "-print-prog-name=nm").strip()
    lines = build.run(nm, "--portability", *options, *build.libraries(target)).splitlines()
    return {tuple(line.split()[:2]) for line in lines if line and not line.endswith(":")}


def exported(target):
    return {name for name, _ in symbols(target, "--extern-only", "--defined-only")}


def test_no_symbol_is_undefined(target):
    wanted = {name for name, _ in symbols(target, "--undefined-only")}
    assert wanted
    assert wanted - exported(target) <= {"_GLOBAL_OFFSET_TABLE_"}  # the linker's own


def test_only_tnl_names_are_exported(target):
    assert [name for name in exported(target) if not name.startswith("tnl_")] == []


def test_all_that_the_headers_declare_is_there(target):
    declared = re.findall(r"^(?!typedef)\w[\w ]*[ *](tnl_\w+)\(", HEADERS, re.MULTILINE)
    assert set(CHANNEL) <= set(declared)
    assert {*declared, *SUITES, *LINKS} <= exported(target)


@on_bare_metal
def test_there_are_no_mutable_globals(target):
    assert [name for name, kind in symbols(target) if kind in "bBcCdD"] == []


@on_bare_metal
def test_everything_links_without_libc_or_libgcc(target):
    assert "-nostdlib" in build.COMPILERS[target]
    assert set(CHANNEL) <= set(elf.library_flash(target, exported(target)))


@on_bare_metal
@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("link", LINKS)
def test_unnamed_suites_and_links_are_absent(target, suite, link):
    linked = elf.library_flash(target, [*CHANNEL, suite, link])
    assert set(linked) & {*SUITES, *LINKS} == {suite, link}


@on_bare_metal
def test_the_channel_alone_brings_no_curve(target):
    linked = set(elf.library_flash(target, CHANNEL))
    assert not linked & {"tnl_field_mul", "tnl_ladder_step"}
    assert {"tnl_field_mul", "tnl_ladder_step"} <= set(elf.library_flash(target, SUITES[:1]))


@on_bare_metal
def test_the_combs_are_absent_unless_named(target):
    comb = set(elf.library_flash(target, ["tnl_julia_combs"]))
    plain = set(elf.library_flash(target, [*CHANNEL, "tnl_suite_julia"]))
    assert any("vartime" in name for name in comb)
    assert [name for name in plain if "vartime" in name or "base_table" in name] == []
