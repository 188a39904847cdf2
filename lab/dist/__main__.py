"""Write the release archive into dist/. It needs nothing but Python."""

from lab.build import ROOT
from lab.dist.archive import pack

for path in pack(ROOT, ROOT / "dist"):
    print(path.relative_to(ROOT))
