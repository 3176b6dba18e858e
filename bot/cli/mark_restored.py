"""`countersign mark-restored`: give a store that was restored by other means the mark that a backup has."""

from argparse import Namespace

from bot.core.settings.process import ProcessSettings
from bot.store import copies
from bot.store.connect import open_store


async def run(arguments: Namespace) -> int:
    async with open_store(ProcessSettings.load(), create=False) as store:
        await store.transact(copies.mark)
    print("Marked. The bot will close the requests and messages that were unfinished, and tell the people concerned.")
    return 0
