"""What lies where in the data folder, and who is using it."""

import logging
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from tools._host import SettingError

log = logging.getLogger(__name__)
_OURS = ("countersign.db*", "files", "mcp", "*.lock")
"""What the bot keeps in the data folder, which may hold other things too."""


class InUse(SettingError):
    """Another process has the data folder."""


def chat_folder(data_dir: Path, chat: str) -> Path:
    return data_dir / "files" / quote(chat, safe="")


def make_chat_folder(data_dir: Path, chat: str) -> Path:
    """The chat's folder, which is made if it is missing."""
    folder = chat_folder(data_dir, chat)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def thread_folders(data_dir: Path, room: str) -> Iterator[Path]:
    """The folders of all the threads in a room."""
    return data_dir.glob(f"files/{quote(f'{room}/', safe='')}*")


def chat_folders(data_dir: Path) -> Iterator[Path]:
    return data_dir.glob("files/*")


def prepare(data_dir: Path) -> None:
    """Make the data folder if it is missing, and close it and what the bot keeps there to the machine's other users.

    It may have been made by hand, mounted, or unpacked from an archive.
    """
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(data_dir, error) from None
    is_for_everyone = data_dir.stat().st_mode & stat.S_ISVTX  # As /tmp is.
    with suppress(OSError):  # A volume's top folder may be root's.
        if not is_for_everyone:
            _make_private(data_dir)
    for path in (path for pattern in _OURS for path in data_dir.glob(pattern)):
        try:
            _make_private(path)
        except FileNotFoundError:
            continue
        except OSError as error:
            log.warning("%s cannot be closed to other users (%s); give it to the bot's user", path, error.strerror)


def _make_private(path: Path) -> None:
    mode = stat.S_IMODE(path.stat().st_mode)
    if mode & 0o077:
        path.chmod(mode & ~0o077)


@contextmanager
def exclusive_use(data_dir: Path, role: str) -> Iterator[None]:
    """Hold the data folder's lock for this role, or raise InUse.

    Two processes on the same chats would each take the other's running calls for crashed ones.
    """
    prepare(data_dir)
    lock = FileLock(data_dir / f"{role}.lock", blocking=False, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise InUse(
            f"BOT_DATA_DIR: another Countersign {role} is using {data_dir}; stop it, or choose another folder"
        ) from None
    except OSError as error:
        raise _unusable(data_dir, error) from None
    try:
        yield
    finally:
        lock.release()


def _unusable(data_dir: Path, error: OSError) -> SettingError:
    return SettingError(
        f"BOT_DATA_DIR: cannot write to {data_dir} ({error.strerror}); choose a folder that is writable"
    )
