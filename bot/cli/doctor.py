"""`countersign doctor`: check every connection. It fails only if the store, a platform or the model does not work."""

from argparse import Namespace
from collections import Counter
from collections.abc import AsyncIterator

from bot.cli.setup import checks, model_checks
from bot.cli.setup.findings import report
from bot.core.settings.config import Config
from bot.platforms.base import Finding
from bot.store.base import StoreUnavailable
from bot.store.connect import open_store
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    config, levels = Config.load(), Counter[str]()
    async for findings in _examine(config):
        report(findings, config.redact)
        levels.update(finding.level for finding in findings)
    print(f"\nFailures: {levels['failure']}. Warnings: {levels['warning']}.")
    return 1 if levels["failure"] else 0


async def _examine(config: Config) -> AsyncIterator[list[Finding]]:
    yield checks.env_file()
    yield await _store_and_tools(config)
    yield await checks.platforms(config)
    yield await model_checks.check_main(config.model)
    yield await model_checks.check_others(config.model)


async def _store_and_tools(config: Config) -> list[Finding]:
    try:
        async with open_store(config.process) as store:
            return [Finding("ok", "The store is open and up to date"), *await checks.tools(config, store)]
    except SettingError as error:
        problem = str(error)
    except StoreUnavailable as error:
        problem = f"The store cannot be used ({error}); check BOT_DATA_DIR and its disk, or DATABASE_URL"
    return [Finding("failure", problem), Finding("warning", "The tools were not checked, as they need the store")]
