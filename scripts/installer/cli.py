"""Install or update sift. Reads SIFT_SOURCE, SIFT_VERSION and SIFT_INSTALL_DIR."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from . import environment, record, sources
from .launchers import launcher
from .system import WINDOWS, InstallError
from .target import PRIVATE, Target


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="install.sh", description=__doc__, allow_abbrev=False)
    parser.add_argument("--init", action="store_true", help="then run `sift init`")
    parser.add_argument("--replace-rtk", action="store_true", help="the same, replacing RTK")
    parser.add_argument("--uninstall", action="store_true", help="remove what was installed")
    parser.add_argument("--beside", help=argparse.SUPPRESS)  # The calling script's folder.
    options = parser.parse_args()
    if options.uninstall and (options.init or options.replace_rtk):
        parser.error("--uninstall cannot be combined with --init or --replace-rtk")
    return options


def _directory(archive: Path) -> Path:
    if chosen := os.environ.get("SIFT_INSTALL_DIR"):
        return Path(os.path.abspath(os.path.expanduser(chosen)))
    if archive.parent.parent.name == PRIVATE:  # The copy that an installation keeps.
        return archive.parents[2]
    if WINDOWS:
        return Path(
            os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "Programs/Sift"
        )
    return Path.home() / ".local" / "bin"


def _wanted(beside: str | None, old: record.Record | None) -> tuple[str, str | None]:
    source, version = (os.environ.get(name, "").strip() for name in ("SIFT_SOURCE", "SIFT_VERSION"))
    marks = ("sift_launcher.py", "SHA256SUMS")
    if not source and beside and any(Path(beside, mark).is_file() for mark in marks):
        source = os.path.abspath(beside)
    if not source and old:
        source, version = old.source, version or old.pinned or ""
    if not source:
        raise InstallError("set SIFT_SOURCE to a git URL, a wheel or a release folder's URL")
    if version.startswith("-"):
        raise InstallError(f"SIFT_VERSION={version} is not a version")
    return source, None if version.lower() in ("", "latest") else version


def _install(target: Target, beside: str | None, archive: Path) -> None:
    old = record.load(target.env)
    source, pinned = _wanted(beside, old)
    print("Building a private environment for sift...", flush=True)
    fetched = sources.fetch(source, pinned, target.work)
    staged = target.work / "env"
    contents = environment.build(staged, fetched.path)
    if pinned and fetched.kind != "git" and sources.plain_version(pinned) != contents.version:
        raise InstallError(f"SIFT_VERSION is {pinned}, but {source} holds {contents.version}")

    files = {f"{target.sift.name}.third-party-notices.txt": contents.notices}
    for name, entry in contents.commands.items():
        inner = environment.program(staged, name)
        files[inner.name] = launcher(target.env, entry, inner)
        inner.write_bytes(files[inner.name])  # pip's names the path that we are about to leave.
    shutil.copyfile(archive, staged / "installer.pyz")
    record.Record(
        kind=fetched.kind,
        source=fetched.source,
        pinned=pinned,
        installed=contents.version,
        directory=str(target.directory),
        python=environment.BASE_PYTHON,
        files={name: record.digest(data) for name, data in files.items()},
    ).save(staged)
    target.switch(staged, files, old)

    print(f"Installed {', '.join(sorted(contents.commands))} {contents.version}", end=" ")
    print(f"in {target.directory}")
    found = shutil.which("sift")
    if not found or not os.path.samefile(found, target.sift):
        print(f"Add {target.directory} to your PATH{f', ahead of {found}' if found else ''}.")


def _uninstall(target: Target) -> None:
    old = record.load(target.env)
    if not old:
        print(f"Nothing to remove: this installer put no sift in {target.directory}")
        return
    for path in target.remove(old):
        print(f"Kept {path}, which was changed after it was installed")
    print(f"Removed sift from {target.directory}. Config, usage and agents' settings remain.")


def main() -> int | str:
    options = _arguments()
    archive = Path(os.path.abspath(sys.argv[0]))
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Roll back, as on Ctrl-C.
    try:
        target = Target(_directory(archive))
        with target.locked():
            if options.uninstall:
                _uninstall(target)
            else:
                _install(target, options.beside, archive)
    except (InstallError, OSError) as error:
        return f"sift installer: {error}"
    except KeyboardInterrupt:
        return "sift installer: interrupted"
    if options.init or options.replace_rtk:
        sys.stdout.flush()
        flags = ["--replace-rtk"] if options.replace_rtk else []
        if status := subprocess.call([str(target.sift), "init", *flags]):
            print("sift installer: sift is installed, but `sift init` failed", file=sys.stderr)
            return status
    return 0
