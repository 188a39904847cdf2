"""The library under each compiler and level of optimisation, built by its own CMake project."""

import atexit
import contextlib
import os
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from lab import build
from lab.emulators import machine

HERE = Path(__file__).parent
FULL = os.environ.get("TINLATCH_ASSURE") == "1"
LEVELS = ("-Os", "-O1", "-O2", "-O3")
SMALL = tuple(target + build.SMALL for target in machine.ARM_CORES)

# How clang is aimed at each target. The others have only gcc.
CLANG = {
    "host": "",
    "host32": "",
    "cortex-m0": "--target=thumbv6m-none-eabi -mcpu=cortex-m0plus -fshort-enums",
    "cortex-m4": "--target=thumbv7em-none-eabi -mcpu=cortex-m4 -mfloat-abi=soft -fshort-enums",
    "cortex-m33": "--target=thumbv8m.main-none-eabi -mcpu=cortex-m33+nodsp+nofp -fshort-enums",
    "rv32": "--target=riscv32 -march=rv32imc -mabi=ilp32 -mno-relax",
    "rv32i": "--target=riscv32 -march=rv32i -mabi=ilp32 -mno-relax",
    "msp430": "--target=msp430 -g",
}


@dataclass(frozen=True)
class Build:
    """Without a compiler and a level, what `make lib` builds."""

    target: str
    compiler: str = ""
    level: str = ""

    def __str__(self):
        return "-".join(filter(None, (self.target, self.compiler))) + self.level

    @property
    def core(self):
        return self.target.removesuffix(build.SMALL)

    @property
    def checks(self):
        return ["-DTNL_CHECK_SECRETS"] if self.target.startswith("host") else []

    def _toolchain(self):
        lines = [f'include("{build.ROOT}/cmake/toolchains/{self.core}.cmake")']
        if self.compiler == "clang":
            for language in ("C", "ASM"):
                lines.append(f"set(CMAKE_{language}_COMPILER clang-19)")
                lines.append(f'set(CMAKE_{language}_FLAGS_INIT "{CLANG[self.core]}")')
        elif self.checks:
            lines.append("set(CMAKE_C_COMPILER gcc)")
        return "\n".join([*lines, ""])


@cache
def libraries(variant):
    """As lab.build.libraries."""
    if not variant.compiler:
        return build.libraries(variant.target)
    folder = build.BUILD / "assure" / str(variant)
    with build.locked(str(variant)):
        if not (folder / "Makefile").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "toolchain.cmake").write_text(variant._toolchain())
            build.run(
                *("cmake", "-S.", f"-B{folder}", "-GUnix Makefiles", "-DCMAKE_RULE_MESSAGES=OFF"),
                *(f"--toolchain={folder}/toolchain.cmake", "-DCMAKE_BUILD_TYPE=Assure"),
                f"-DTINLATCH_SMALL={variant.target != variant.core}",
                "-DCMAKE_C_FLAGS_ASSURE=" + " ".join([variant.level, *variant.checks]),
            )
        build.run("cmake", "--build", folder)
    return folder / "libtinlatch-legacy.a", folder / "libtinlatch.a"


@cache
def _harness(core, *flags):
    """The scenarios as one object, always by the target's usual compiler."""
    output = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, output)
    compiler = [word for word in build.compiler(core) if not word.startswith(("-Wl", "-T", "-sh"))]
    sources = [path for path in HERE.glob("*.c") if flags or path.name != "main.c"]
    for source in sources:
        build.run(
            *compiler, *build.C_FLAGS, *flags, "-c", source, "-o", output / f"{source.stem}.o"
        )
    return [output / f"{source.stem}.o" for source in sources]


@cache
def program(variant, *flags):
    """The scenarios, linked with one build of the library."""
    objects = _harness(variant.core, *variant.checks)
    output = Path(tempfile.mkdtemp(dir=objects[0].parent)) / "scenarios.elf"
    linker = ("cc", "-rdynamic") if variant.checks else build.compiler(variant.target)
    if not variant.checks:  # kem.c says why
        flags = (*flags, "-Wl,--wrap=tnl_polynomial_multiply_sampled_vartime")
    build.run(*linker, *flags, *objects, *libraries(variant), "-o", output)
    return output


def programs_that_fit(variant, *flags, as_shipped=()):
    """One program if it fits the core's memory. Otherwise several, each with a share of the
    variant's objects and the rest as shipped, which are smaller: together they run every object.
    Each keeps the variant's stack wipe, which must reach below the variant's frames.
    The sources named in `as_shipped` are in no share."""
    try:
        return [program(variant, *flags)]
    except build.BuildError as error:
        if "does not fit" not in str(error) or not variant.compiler:
            raise
    folder = libraries(variant)[0].parent
    recipes = sorted(folder.glob("CMakeFiles/tinlatch*.dir/link.txt"))
    words = (word for recipe in recipes for word in shlex.split(recipe.read_text()))
    objects = [folder / word for word in words if word.endswith(".obj")]
    (wipe,) = (path for path in objects if path.match("base/stack.c.obj"))
    objects.remove(wipe)
    objects = [path for path in objects if not any(path.match(f"{n}.obj") for n in as_shipped)]
    for count in range(2, 9):
        shares = (objects[first::count] for first in range(count))
        with contextlib.suppress(build.BuildError):
            return [program(Build(variant.target), *flags, wipe, *share) for share in shares]
    raise build.BuildError(f"{variant} does not fit, even an eighth at a time")


def matrix(*targets):
    compilers = {"msp430": ["clang"]}
    return [
        Build(target, compiler, level)
        for level in LEVELS
        for target in targets
        for compiler in compilers.get(
            target, ["gcc", "clang"] if Build(target).core in CLANG else ["gcc"]
        )
    ]


def everywhere(*targets):
    """The targets and the small builds: as shipped, and under each compiler and level."""
    return [*map(Build, (*targets, *SMALL)), *matrix(*targets, *SMALL)]


def over(name, quick, full):
    """Parametrizes a test: briefly for `make test`, and fully for `make assure`."""
    return pytest.mark.parametrize(name, list(full if FULL else quick), ids=str)
