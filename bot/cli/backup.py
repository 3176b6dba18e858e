"""`countersign backup FILE`: the store and the chats' files in one archive, laid out like the data folder."""

# ruff: noqa: ASYNC240 (nothing else runs on the event loop of this command)

import contextlib
import os
import tarfile
import tempfile
from argparse import Namespace
from pathlib import Path

from bot.core.settings.process import ProcessSettings
from bot.store import snapshot
from tools._host import SettingError, flush


async def run(arguments: Namespace) -> int:
    await back_up(ProcessSettings.load(), arguments.file.expanduser())
    print(f"Wrote {arguments.file}")
    return 0


async def back_up(settings: ProcessSettings, target: Path) -> None:
    """Write the archive to `target`, which must not exist."""
    files = settings.bot_data_dir / "files"
    try:
        if os.path.lexists(target):
            raise SettingError(f"{target} exists already, and a backup replaces nothing; name a new file")
        if target.resolve().is_relative_to(files.resolve()):
            raise SettingError(f"{target} is among the chats' files, where a chat could read it; choose another folder")
        # Beside the target, so that the last step is a rename and the archive is either whole or absent.
        with tempfile.TemporaryDirectory(prefix=".countersign-backup-", dir=target.parent) as scratch:
            archive = Path(scratch, "archive")
            _pack(archive, await _snapshot(settings, Path(scratch)), files)
            archive.rename(target)
        with contextlib.suppress(OSError):  # Some file systems flush no folders.
            flush(target.parent)
    except OSError as error:
        culprit = target if ".countersign-backup-" in str(error.filename) else error.filename or target
        raise SettingError(f"no backup was written: {culprit}: {error.strerror or error}") from None


async def _snapshot(settings: ProcessSettings, folder: Path) -> list[Path]:
    if settings.database_url:
        return snapshot.of_postgres(settings.database_url, folder)
    return await snapshot.of_sqlite(settings.bot_data_dir, folder)


def _pack(path: Path, store: list[Path], files: Path) -> None:
    """Write the store's copy and the chats' files into an archive.

    The files are read after the store was, so every upload that the store knows of is among them.
    """
    path.touch(mode=0o600)
    with path.open("wb") as output, tarfile.open(fileobj=output, mode="w:gz", compresslevel=1) as archive:
        for part in store:
            part.chmod(0o600)
            archive.add(part, part.name)
        if files.exists():
            _add(archive, files.resolve(), Path(files.name))
    flush(path)


def _add(archive: tarfile.TarFile, path: Path, name: Path) -> None:
    """Add a file or a folder to the archive.

    `TarFile.add` measures a file before it opens it, and would cut one that a chat replaces in between.
    """
    with contextlib.suppress(FileNotFoundError):
        if path.is_symlink():
            archive.add(path, name)
        elif path.is_dir():
            archive.add(path, name, recursive=False)
            for child in sorted(path.iterdir()):
                if not child.name.startswith(".countersign-"):  # A lock, or a write in progress.
                    _add(archive, child, name / child.name)
        elif path.is_file():
            with path.open("rb") as file:
                archive.addfile(archive.gettarinfo(arcname=str(name), fileobj=file), file)
