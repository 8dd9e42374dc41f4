"""Turn SIFT_SOURCE into a local wheel or project that pip can install."""

import hashlib
import http.client
import re
import urllib.parse
import urllib.request
from pathlib import Path
from typing import NamedTuple

from .system import InstallError, run

_URL = re.compile(r"(https?|file)://", re.IGNORECASE)
_GIT = re.compile(r"git\+|(git|ssh)://|[\w.-]+@[\w.-]+:|\w+://.*\.git/?$", re.IGNORECASE)
_SUM = re.compile(r"([0-9a-f]{64})\s+\*?(?:\./)?(sift_rift-([\w.]+)-[\w.-]+\.whl)", re.IGNORECASE)


class Fetched(NamedTuple):
    kind: str
    source: str
    path: Path


def plain_version(version: str) -> str:
    return version.lower().removeprefix("v")


def fetch(source: str, version: str | None, scratch: Path) -> Fetched:
    if _GIT.match(source):
        return _clone(source, version, scratch)
    if _URL.match(source):
        return _from_url(source, version, scratch)
    path = Path(source).expanduser().resolve()
    if path.is_file() and path.suffix == ".whl":
        return Fetched("wheel", str(path), path)
    if (path / "pyproject.toml").is_file():
        return Fetched("checkout", str(path), path)
    if (path / "SHA256SUMS").is_file():
        return _from_url(path.as_uri(), version, scratch)
    if (path / "HEAD").is_file():
        return _clone(path.as_uri(), version, scratch)
    raise InstallError(f"{source} is not a checkout, a git URL, a wheel or a release folder")


def _download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return bytes(response.read())
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InstallError(f"could not download {url}: {error}") from error


def _from_url(url: str, version: str | None, scratch: Path) -> Fetched:
    name = Path(urllib.parse.unquote(urllib.parse.urlsplit(url).path)).name
    if name.endswith(".whl"):
        (scratch / name).write_bytes(_download(url))
        return Fetched("wheel", url, scratch / name)
    folder = url.rstrip("/")
    try:
        sums = _download(f"{folder}/SHA256SUMS")
    except InstallError as error:
        try:  # A repository's address often has no `.git`.
            return _clone(url, version, scratch)
        except InstallError as other:
            raise InstallError(f"{error}\nTried as a git URL instead: {other}") from other
    digest, name = _choose(sums, version, folder)
    wheel = _download(f"{folder}/{name}")
    if hashlib.sha256(wheel).hexdigest() != digest.lower():
        raise InstallError(f"{name} does not match its checksum in {folder}/SHA256SUMS")
    (scratch / name).write_bytes(wheel)
    return Fetched("release", url, scratch / name)


def _choose(sums: bytes, version: str | None, folder: str) -> tuple[str, str]:
    # Windows PowerShell redirects to UTF-16.
    text = sums.decode("utf-16" if sums[:2] == b"\xff\xfe" else "utf-8-sig", errors="replace")
    rows = (_SUM.fullmatch(line.strip()) for line in text.splitlines())
    wheels = {row[3]: (row[1], row[2]) for row in rows if row}
    if not wheels:
        raise InstallError(f"{folder}/SHA256SUMS lists no sift_rift wheel")
    wanted = plain_version(version) if version else max(wheels, key=_rank)
    if wanted not in wheels:
        raise InstallError(f"{folder} has no version {wanted}, only {', '.join(wheels)}")
    return wheels[wanted]


def _rank(version: str) -> tuple[bool, list[int]]:
    """A pre-release is chosen only when the folder holds nothing else."""
    return not re.search("a|b|rc|dev", version), [int(n) for n in re.findall(r"\d+", version)]


def _clone(source: str, version: str | None, scratch: Path) -> Fetched:
    url, clone = source.removeprefix("git+"), scratch / "clone"
    run(f"clone {url}", "git", "clone", "--quiet", "--", url, clone)
    if version:
        git = ("git", "-C", clone)
        tags = run("list the tags", *git, "tag").split()
        ref = next((tag for tag in tags if plain_version(tag) == plain_version(version)), version)
        run(f"find {version} in {url}", *git, "checkout", "--quiet", ref, "--")
    return Fetched("git", source, clone)
