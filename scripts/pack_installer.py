"""Pack scripts/installer/ into install.sh and install.ps1, so that each works on its own."""

import base64
import io
import re
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = ("install.sh", "install.ps1")
PACKED = re.compile(r"^(\s*\$?packed ?= ?')([^']*)", re.MULTILINE)


def members() -> dict[str, bytes]:
    sources = sorted((ROOT / "scripts" / "installer").glob("*.py"))
    main = b"import sys\nfrom installer.cli import main\nsys.exit(main())\n"
    return {"__main__.py": main} | {f"installer/{path.name}": path.read_bytes() for path in sources}


def main() -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members().items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    text = base64.b64encode(packed.getvalue()).decode()
    for path in map(ROOT.joinpath, SCRIPTS):
        path.write_text(PACKED.sub(rf"\g<1>{text}", path.read_text()), newline="\n")


if __name__ == "__main__":
    main()
