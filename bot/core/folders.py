"""What lies where in the data folder, and who is using it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from tools._host import SettingError


class InUse(SettingError):
    """Another process has the data folder."""


def chat_folder(data_dir: Path, chat: str) -> Path:
    return data_dir / "files" / quote(chat, safe="")


def chat_folders(data_dir: Path) -> Iterator[Path]:
    return data_dir.glob("files/*")


def prepare(data_dir: Path) -> None:
    """Make the data folder, for its owner alone, if it is missing."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(data_dir, error) from None


@contextmanager
def exclusive_use(data_dir: Path, role: str) -> Iterator[None]:
    """Hold the data folder's lock for this role, or raise InUse.

    Two processes on the same chats would each take the other's running calls for crashed ones.
    """
    prepare(data_dir)
    lock = FileLock(data_dir / f"{role}.lock", blocking=False)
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
