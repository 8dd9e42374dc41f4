"""Add a release to a folder that any static web server can offer as SIFT_SOURCE."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXTRAS = ("install.sh", "install.ps1", "THIRD_PARTY_NOTICES.txt")


def publish(wheel: Path, folder: Path) -> None:
    existing = folder / wheel.name
    content = wheel.read_bytes()
    if existing.exists() and existing.read_bytes() != content:
        sys.exit(f"{existing} exists with other contents; raise the version, or delete it")
    folder.mkdir(parents=True, exist_ok=True)
    existing.write_bytes(content)
    for name in EXTRAS:
        shutil.copy(ROOT / name, folder)
    files = [*sorted(folder.glob("*.whl")), *map(folder.joinpath, EXTRAS)]
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    (folder / "SHA256SUMS").write_bytes("".join(sums).encode())
    print(f"Released {wheel.name} in {folder}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="earlier releases in it are kept")
    parser.add_argument("--wheel", type=Path, help="use this wheel instead of building one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, str(ROOT)]
        if not options.wheel and subprocess.call(build):
            sys.exit("Could not build the wheel.")
        try:
            publish(options.wheel or next(Path(scratch).glob("*.whl")), options.folder)
        except OSError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
