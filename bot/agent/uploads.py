"""Fetching what came with a message, files into the chat's folder and voice into text, and erasing that folder."""

import asyncio
import itertools
import logging
import re
import shutil
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from bot.core.folders import chat_folder, make_chat_folder, thread_folders
from bot.core.outgoing import notice
from bot.core.records import Attachment, Turn
from bot.core.redaction import Redactor
from bot.core.retry import retrying
from bot.core.texts import words
from bot.core.visible import literal, visible
from bot.llm.base import ModelError
from bot.platforms.base import Platform, Refused, RetryLater, TooLarge
from bot.store import erasure, outbox, turns
from bot.store.base import Commit, Transaction, TurnOutcome
from tools._host import ToolError, save

log = logging.getLogger(__name__)
_DOWNLOAD_TRIES = 6


class Unreadable(Exception):
    """An attachment could not be read. Its text is for the sender."""


@dataclass
class _Fetched:
    speech: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Uploads:
    """The steps of the loop that work on a chat's folder."""

    platforms: Mapping[str, Platform]
    transcribe: Callable[[bytes, str], Awaitable[str]] | None
    redact: Redactor
    data_dir: Path

    async def fetch(self, turn: Turn) -> Commit:
        """Download a turn's attachments. Returns the commit that adds them to its prompt."""
        fetched = _Fetched()
        for attachment in turn.attachments:
            name = safe_name(attachment.name)
            try:
                if attachment.kind == "voice":
                    speech = await self._transcribe_voice(turn, attachment)
                    if attachment.quoted:
                        fetched.notes.append(f"[The quoted voice message says: {literal(speech)}]")
                    else:
                        fetched.speech.append(speech)
                    continue
                name = await self._save_upload(turn, attachment, name)
                fetched.notes.append(f"[Uploaded, and saved in the chat's folder as: {name}]")
                if attachment.kind == "photo":
                    fetched.images.append(name)
            except (Unreadable, ToolError) as reason:
                fetched.notes.append(f"[{name} came with this message but could not be read. They have been told.]")
                fetched.problems.append(words(turn.sender.language).unreadable.format(name=name, reason=reason))
        return partial(_record, turn, fetched)

    async def erase(self, turn: Turn) -> Commit:
        """Delete the folders of the chat and its threads, for /forget. Returns the commit that confirms it."""
        await asyncio.to_thread(_delete_folders, self.data_dir, turn.chat)

        def confirm(tx: Transaction) -> None:
            if turns.remove(tx, turn.id):
                say = words(turn.sender.language)
                outbox.add(tx, turn.route, notice(say.thread_forgotten if turn.route.thread else say.forgotten))
                erasure.leave_no_trace(tx)

        return confirm

    async def _transcribe_voice(self, turn: Turn, attachment: Attachment) -> str:
        say = words(turn.sender.language)
        if not self.transcribe:
            raise Unreadable(say.no_transcription)
        try:
            speech = await self.transcribe(await self._download(turn, attachment), attachment.name)
        except ModelError as error:
            log.warning("Transcription failed: %s", error)
            speech = ""
        if not speech.strip():
            raise Unreadable(say.transcription_failed)
        return self.redact(speech)

    async def _save_upload(self, turn: Turn, attachment: Attachment, name: str) -> str:
        if attachment.kind == "unsupported":
            raise Unreadable(words(turn.sender.language).unsupported)
        content = await self._download(turn, attachment)
        return await asyncio.to_thread(_save_under_free_name, self.data_dir, turn.chat, name, content)

    async def _download(self, turn: Turn, attachment: Attachment) -> bytes:
        say = words(turn.sender.language)
        download = partial(self.platforms[turn.route.platform].download, attachment)
        try:
            return await retrying(download, RetryLater, tries=_DOWNLOAD_TRIES)
        except TooLarge:
            raise Unreadable(say.too_large) from None
        except (Refused, RetryLater) as error:
            log.warning("A download failed: %r", error)
            raise Unreadable(say.download_failed) from None


def safe_name(name: str) -> str:
    """A plain file name, short enough in bytes for any file system."""
    path = PurePosixPath(re.sub(r'[\\:*?"<>|]', "_", visible(re.split(r"[/\\]", name)[-1])).strip(". "))
    return (path.stem[:50] or "file") + path.suffix[:10]


def _delete_folders(data_dir: Path, chat: str) -> None:
    for folder in [chat_folder(data_dir, chat), *thread_folders(data_dir, chat)]:
        if folder.exists():
            shutil.rmtree(folder)


def _save_under_free_name(data_dir: Path, chat: str, name: str, content: bytes) -> str:
    """Save a file, with a number if its name is taken. The same content is taken for a repeat after a crash."""
    folder = make_chat_folder(data_dir, chat)
    given = Path(name)
    numbered = (f"{given.stem}-{number}{given.suffix}" for number in itertools.count(2))
    paths = (folder / candidate for candidate in itertools.chain([name], numbered))
    path = next(path for path in paths if not path.exists() or (path.is_file() and path.read_bytes() == content))
    return save(folder, path.name, content).name


def _record(turn: Turn, fetched: _Fetched, tx: Transaction) -> None:
    if not turns.is_open(tx, turn.id):
        return
    for problem in fetched.problems:
        outbox.add(tx, turn.route, notice(problem))
    text = "\n".join([turn.text, *fetched.speech]).strip()
    prompt = "\n".join([turn.prompt, *fetched.speech, *fetched.notes]).strip()
    own_words = "\n".join([turn.own_words, *fetched.speech]).strip()
    turns.rewrite(tx, replace(turn, text=text, own_words=own_words, prompt=prompt, attachments=()), fetched.images)
    nothing_read = not text and len(fetched.problems) == len(turn.attachments)
    if nothing_read and not any(file.quoted for file in turn.attachments):
        turns.close(tx, turn.id, TurnOutcome.FAILED)
