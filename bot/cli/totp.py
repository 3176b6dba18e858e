"""`countersign totp`: enrol a person for a second factor, on the server, where no chat account reaches."""

import socket
import sys
from argparse import Namespace

import pyotp
import segno

from bot.core.records import route_to
from bot.gate import second_factor
from bot.policy.policy import Policy
from bot.settings.chat import parse_account
from bot.settings.config import Config
from bot.store import directory
from bot.store import policy as stored_policy
from bot.store.base import Transaction
from bot.store.connect import open_store
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    config = Config.load()
    try:
        account = parse_account(arguments.account)
    except ValueError as error:
        raise SettingError(f"ACCOUNT: {error}") from None
    host = socket.gethostname()
    secret = pyotp.random_base32()

    def policy_in_force(tx: Transaction) -> Policy:
        return Policy(config.chat, config.platforms, stored_policy.text(tx)).with_directory(directory.get(tx))

    async with open_store(config.process, create=not arguments.remove) as store:
        policy = await store.transact(policy_in_force)
        if arguments.remove:
            if not await store.transact(lambda tx: second_factor.unenrol(tx, policy, account, host)):
                raise SettingError(f"ACCOUNT: {account} is not enrolled")
            print(f"{account} is no longer enrolled.")
            return 0
        await store.transact(lambda tx: second_factor.enrol(tx, policy, account, secret, host))
    uri = pyotp.TOTP(secret).provisioning_uri(account.replace(":", " "), issuer_name="Countersign")
    print(f"Enrolled {'+'.join(sorted(policy.accounts_of(account)))}. Any earlier secret no longer works.")
    print("Have them scan this with an authenticator app. It is shown only now. Never send it through a chat.")
    print(f"\n{uri}\n")
    segno.make_qr(uri).terminal(compact=True)
    if not policy.admits(account, route_to(account)):
        print(f"The policy in force does not know {account}. Check the id, and the data folder.", file=sys.stderr)
    return 0
