import errno
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tools import ToolError
from tools._builtin.files import folder as chat_folder
from tools._builtin.files.folder import remove, remove_older, resolve, save, sizes

NAMES = ["..", ".", "", "a", "sub", "secret", "mine", "mine2", "out", "leak", "loop", "dangling", "inner", "~", "..\\"]
paths = st.lists(st.sampled_from(NAMES) | st.text(max_size=3), min_size=1, max_size=5).map("/".join)


def everything_outside(root, folder):
    found = (Path(parent, name) for parent, folders, files in os.walk(root) for name in folders + files)
    return {
        path: path.is_symlink() or path.is_dir() or path.read_bytes()
        for path in found
        if not path.is_relative_to(folder)
    }


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(paths, st.booleans())
@example("loop/../leak", False)
@example("loop/../out/secret", False)
@example("../mine2/secret", False)
@example("out/back", False)
@example("dangling", False)
def test_no_path_leaves_the_folder(path, absolute):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        chats = root / "1/2/3/4/5"  # Deep enough that a fault could not reach past the scratch folder.
        folder, other = chats / "mine", chats / "mine2"
        (folder / "sub").mkdir(parents=True)
        other.mkdir()
        (other / "secret").write_text("theirs")
        (other / "back").symlink_to(folder / "a")
        links = {"out": other, "leak": other / "secret", "dangling": other / "new", "loop": "loop", "inner": "sub"}
        for name, target in links.items():
            (folder / name).symlink_to(target)
        before = everything_outside(root, folder)
        path = f"{chats}/{path}" if absolute else path.lstrip("/")

        with suppress(ToolError):
            assert Path(os.path.realpath(resolve(folder, path))).is_relative_to(folder)
        with suppress(ToolError):
            save(folder, path, b"mine")
        assert everything_outside(root, folder) == before
        with suppress(ToolError):
            remove(folder, path)
        assert everything_outside(root, folder) == before
        assert not [name for name in sizes(folder) if name.startswith("out/")]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("", "is a folder"),
        ("new/", "is a folder"),
        ("a.txt/b", "name of a file as a folder"),
        ("new/" + "长" * 100, "too long"),
        ("a/" * 300, "at most 400"),
        ("a\nb", "control characters"),
        ("a\0", "control characters"),
        (".countersign-lock", "reserved"),
    ],
)
def test_a_bad_name_is_explained_and_changes_nothing(context, path, reason):
    save(context.folder, "a.txt", b"x")
    with pytest.raises(ToolError, match=reason) as raised:
        save(context.folder, path, b"y")
    assert str(context.folder) not in str(raised.value)
    assert sizes(context.folder) == {"a.txt": 1}
    assert not (context.folder / "new").exists()


def test_both_spellings_of_an_accent_are_one_file(context):
    assert save(context.folder, "cafe\u0301", b"x") == resolve(context.folder, "caf\u00e9")


def test_a_full_disk_leaves_the_old_file_whole(context, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = save(context.folder, "a.txt", b"precious")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ToolError, match="No space left"):
        save(context.folder, "a.txt", b"new")
    assert b"".join(path.read_bytes() for path in context.folder.iterdir()) == file.read_bytes() == b"precious"


@pytest.mark.parametrize(("limit", "most"), [("MAX_BYTES", 50), ("MAX_FILES", 5)])
def test_the_quota_holds_for_concurrent_writers(context, monkeypatch, limit, most):
    def write(number):
        with suppress(ToolError):
            return save(context.folder, f"{number}/file", b"0123456789")

    monkeypatch.setattr(chat_folder, limit, most)
    with ThreadPoolExecutor(20) as pool:
        saved = list(filter(None, pool.map(write, range(20))))
    assert len(saved) == len(sizes(context.folder)) == 5
    if limit == "MAX_FILES":  # What a write replaces takes bytes, and no place among the files.
        assert save(context.folder, f"{saved[0].parent.name}/file", b"replaced").read_bytes() == b"replaced"
    with pytest.raises(ToolError, match="folder is full"):
        save(context.folder, "more", b"0123456789")


def test_deleting_a_link_keeps_its_target(context):
    save(context.folder, "precious", b"x")
    (context.folder / "link").symlink_to("precious")
    remove(context.folder, "link")
    assert sizes(context.folder) == {"precious": 1}


def test_old_files_go_with_their_empty_folders_and_links_are_not_followed(context, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "theirs").touch()
    (context.folder / "link").symlink_to(outside)
    old = [save(context.folder, name, b"x") for name in ("old.txt", "a/b/old.txt", "mixed/old.txt")]
    save(context.folder, "mixed/new.txt", b"x")
    for path in (*old, outside / "theirs", context.folder / "link"):
        os.utime(path, (100, 100), follow_symlinks=False)
    remove_older(context.folder, 101)
    assert sizes(context.folder) == {"mixed/new.txt": 1}
    assert [path.name for path in context.folder.glob("[!.]*")] == ["mixed"]
    assert (outside / "theirs").exists()


def test_removing_old_files_makes_no_folder(tmp_path):
    remove_older(tmp_path / "absent", 101)
    assert not (tmp_path / "absent").exists()
