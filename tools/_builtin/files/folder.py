"""A chat's own folder: no path leads out of it, a write is whole or absent, and it has a size limit.

These functions block, so async code calls them in a thread.
"""

import hashlib
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from tools._api.tool import ToolError

MAX_BYTES = 200_000_000
MAX_FILES = 1000
MAX_PATH = 400
MAX_CACHED_BYTES = 100_000_000
MAX_CACHED_FILES = 100
EARLIER = "earlier-versions"
"""The folder that keeps what a write has replaced. Its files count toward `MAX_BYTES`, and not `MAX_FILES`."""
_RESERVED = ".countersign-"  # Begins the names of the lock, of a write in progress and of what is cached.
_LOCK = f"{_RESERVED}lock"
_CACHE = f"{_RESERVED}cache-"
_HELD = f"{_RESERVED}held-"
_RUN = os.urandom(8)  # What an earlier release cached is not what this one would make.


def resolve(folder: Path, path: str) -> Path:
    """Where `path` really leads, links followed. The file need not exist."""
    if len(path) > MAX_PATH or any(unicodedata.category(character) in ("Cc", "Cs") for character in path):
        raise ToolError(f"A path has at most {MAX_PATH} characters, and no control characters.")
    if not os.path.lexists(folder / path):
        path = unicodedata.normalize("NFC", path)  # macOS spells é as two characters, and models as one.
    root = Path(os.path.realpath(folder))
    target = Path(os.path.realpath(folder / path))
    with explained(path):
        # realpath gives up at a loop of links, and leaves those after it unresolved.
        if not target.is_relative_to(root) or any(part.is_symlink() for part in (target, *target.parents)):
            raise ToolError(f"{path!r} is outside this chat's folder. Use a relative path, such as notes.txt.")
    if any(part.lower().startswith(_RESERVED) for part in target.relative_to(root).parts):
        raise ToolError(f"Names that start with {_RESERVED} are reserved.")
    return target


def readable(folder: Path, path: str, most_bytes: int) -> Path:
    """Like `resolve`, for a file that must exist."""
    file = resolve(folder, path)
    with explained(path):
        status = file.stat()
    if not S_ISREG(status.st_mode):
        raise ToolError(f"{path!r} is not a file. Call list_files for the names.")
    if status.st_size > most_bytes:
        raise ToolError(f"{path!r} is larger than {most_bytes / 1e6:g} MB. Ask for a smaller part.")
    return file


def save(folder: Path, path: str, content: bytes, *, replace: bool = True) -> Path:
    """Creates or replaces a file. What it replaces is kept in `EARLIER`. After a ToolError the file is as it was."""
    save_keeping(folder, path, content, replace=replace)
    return resolve(folder, path)


def save_keeping(folder: Path, path: str, content: bytes, *, replace: bool = True) -> str | None:
    """Like `save`. Returns the path at which the file's old content is kept, or None if none of it was replaced."""
    target = resolve(folder, path)
    with explained(path), _locked(folder) as root:
        if target.is_dir() or path.endswith("/"):
            raise ToolError(f"{path!r} is a folder. Give the name of a file.")
        if not replace and target.exists():
            raise ToolError(f"There is already a file {path!r}. Give another name.")
        if target.relative_to(root).parts[0].lower() == EARLIER:
            raise ToolError(f"{EARLIER} holds only what was replaced, and cannot be written to. Give another name.")
        old = target.read_bytes() if target.is_file() else b""
        kept = None if content.startswith(old) else _earlier_path(target.name, old)
        others = {name: size for name, size in sizes(root).items() if root / name != target}
        if kept:
            others[kept] = len(old)
        count = sum(not name.startswith(f"{EARLIER}/") for name in others)
        if count >= MAX_FILES or sum(others.values()) + len(content) > MAX_BYTES:
            limit = f"{MAX_BYTES / 1e6:g} MB and {MAX_FILES:,} files"
            raise ToolError(f"This chat's folder is full: it holds {limit}. Delete some files first.")
        if kept:
            _write(root, earlier := resolve(folder, kept), old)
            os.utime(earlier, (written := target.stat().st_mtime, written))  # Retention goes by the content's age.
        _write(root, target, content)
    return kept


def hold(folder: Path, path: str, key: str) -> None:
    """Keeps a copy of a file as it is now, at `held(folder, key)`, where no tool can see or change it."""
    file = resolve(folder, path)
    with explained(path), _locked(folder) as root:
        if sum(copy.stat().st_size for copy in held_copies(root).values()) > MAX_BYTES:
            raise ToolError("Too many files are still on their way to this chat. Try again later.")
        _write(root, held(root, key), file.read_bytes())


def held(folder: Path, key: str) -> Path:
    return folder / f"{_HELD}{key}"


def held_copies(folder: Path) -> dict[str, Path]:
    """The copies that `hold` made, by their keys."""
    return {copy.name.removeprefix(_HELD): copy for copy in folder.glob(f"{_HELD}*")}


def remove(folder: Path, path: str) -> None:
    """Deletes one file. For a link that is the link, as the admin approved that name and no other."""
    target = resolve(folder, path)
    with explained(path), _locked(folder) as root:
        if (folder / path).is_symlink():
            target = resolve(folder, str(Path(path).parent)) / Path(path).name
        elif target.is_dir():
            raise ToolError(f"{path!r} is a folder. Delete its files one by one.")
        _uncache(root, target)  # First, since a ToolError must leave the file in place.
        target.unlink()
        _remove_empty_parents(root, target)


def remove_older(folder: Path, cutoff: float) -> None:
    """Deletes the files last written before `cutoff`, what is cached of them, and empty folders inside `folder`."""
    if not folder.is_dir():
        return
    with _locked(folder) as root:
        for path in sorted(root.rglob("*"), reverse=True):  # A folder comes after what it holds.
            with suppress(FileNotFoundError):
                status = path.lstat()
                if S_ISDIR(status.st_mode):
                    with suppress(OSError):
                        path.rmdir()
                elif status.st_mtime < cutoff and path != root / _LOCK:
                    _uncache(root, path)
                    path.unlink()


def cache_entry(folder: Path, file: Path, variant: str) -> Path:
    """Where to keep something made from `file`. The name changes whenever the file does, so it is never stale.

    If nothing is there yet, the oldest entries are dropped to make room.
    """
    root = folder.resolve()
    status = file.stat()
    version = repr((_RUN, variant, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    entry = root / f"{_cache_prefix(root, file)}-{hashlib.sha256(version.encode()).hexdigest()[:32]}"
    if not entry.exists():
        with _locked(folder):
            room = MAX_CACHED_BYTES
            newest = sorted(root.glob(f"{_CACHE}*"), key=lambda other: other.stat().st_mtime, reverse=True)
            for count, other in enumerate(newest, 1):
                room -= other.stat().st_size
                if room < 0 or count >= MAX_CACHED_FILES:
                    other.unlink()
    return entry


def sizes(folder: Path) -> dict[str, int]:
    """The bytes in each file, by its path in the folder. Links are not followed."""
    found = {}
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names if not name.startswith(_RESERVED)):
            with suppress(FileNotFoundError):
                found[file.relative_to(folder).as_posix()] = file.lstat().st_size
    return dict(sorted(found.items()))


@contextmanager
def explained(path: str) -> Iterator[None]:
    """Turns the system's errors into messages that do not show where the folder is."""
    try:
        yield
    except FileNotFoundError:
        raise ToolError(f"There is no file {path!r}.") from None
    except (FileExistsError, NotADirectoryError):
        raise ToolError(f"{path!r} uses the name of a file as a folder.") from None
    except OSError as error:
        raise ToolError(f"Cannot use {path!r}: {error.strerror or 'the folder is busy'}.") from None


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """A lock on disk, since several processes may serve one folder."""
    from filelock import FileLock

    root = folder.resolve()
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / _LOCK, mode=0o600).acquire(timeout=20, poll_interval=0.01):
        yield root


def _earlier_path(name: str, content: bytes) -> str:
    """The same for the same content on the same day, so that a write which is tried again keeps one copy."""
    return f"{EARLIER}/{datetime.now(UTC):%Y-%m-%d}-{hashlib.sha256(content).hexdigest()[:16]}/{name}"


def _write(root: Path, target: Path, content: bytes) -> None:
    """Writes a file whole or not at all, and so that it outlasts a loss of power."""
    partial = root / f"{_RESERVED}partial"  # Always this name, so what a crash leaves is cleared by the next write.
    try:
        partial.touch(mode=0o600)
        partial.write_bytes(content)
        flush(partial)
        for parent in reversed(target.relative_to(root).parents):
            (root / parent).mkdir(mode=0o700, exist_ok=True)
        _uncache(root, target)
        partial.replace(target)
    except OSError:
        partial.unlink(missing_ok=True)
        _remove_empty_parents(root, target)
        raise
    with suppress(OSError):  # The file is in place, and some file systems flush no folders.
        for parent in target.relative_to(root).parents:
            flush(root / parent)


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # There, fsync leaves it in the drive's own cache.
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _remove_empty_parents(root: Path, file: Path) -> None:
    """Deletes the empty folders above a file. They are not listed or counted, so they must not pile up."""
    for parent in file.relative_to(root).parents[:-1]:
        with suppress(OSError):
            (root / parent).rmdir()


def _cache_prefix(root: Path, file: Path) -> str:
    return _CACHE + hashlib.sha256(bytes(file.relative_to(root))).hexdigest()[:32]


def _uncache(root: Path, file: Path) -> None:
    for entry in root.glob(f"{_cache_prefix(root, file)}*"):
        entry.unlink(missing_ok=True)
