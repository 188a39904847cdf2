"""What a linked program puts in flash."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from lab import build


def keep_only(symbols: Iterable[str]) -> list[str]:
    """Linker flags that drop all that these symbols do not need."""
    return ["-Wl,--gc-sections", *(f"-Wl,--require-defined={symbol}" for symbol in symbols)]


def flash_by_symbol(path: Path) -> Counter[str]:
    """Sums to the size of the code, constants and initialised data."""
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        stored = {
            index: section["sh_size"]
            for index, section in enumerate(elf.iter_sections())
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOBITS"
        }
        by_address = {  # an alias counts once
            symbol["st_value"]: symbol
            for symbol in elf.get_section_by_name(".symtab").iter_symbols()
            if symbol["st_shndx"] in stored and symbol["st_size"]
        }
    sizes = Counter[str]()
    for symbol in by_address.values():
        sizes[symbol.name] += symbol["st_size"]
    sizes["(strings and padding)"] = sum(stored.values()) - sizes.total()
    return sizes


def library_flash(target: str, symbols: Iterable[str]) -> Counter[str]:
    """Link nothing but what these symbols need from the library."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "linked.elf"
        build.run(
            *build.compiler(target), *keep_only(symbols), *build.libraries(target), "-o", output
        )
        return flash_by_symbol(output)
