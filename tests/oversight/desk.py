"""A policy with money and a viewer, and filling its store."""

from bot.core.settings.process import ProcessSettings
from bot.store.connect import open_store

IN_WORDS = """
[tools.refund]
title = "Refund {cents} on order {order}"
money = { amount = "cents", currency = "USD", minor = true }

[oversight]
viewers = ["security"]
"""
FINANCE = "approve = { finance = 1 }"


async def in_store(office, work):
    async with open_store(ProcessSettings.load(office.env)) as store:
        return await store.transact(work)
