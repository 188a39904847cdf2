from lab.build import ROOT
from lab.generate.risc import or1k_field, or1k_sp160, rv32_field, xoodoo

GENERATORS = (or1k_field, or1k_sp160, rv32_field, xoodoo)

if __name__ == "__main__":
    for generator in GENERATORS:
        for name, text in generator.sources().items():
            (ROOT / name).write_text(text, encoding="utf-8")
