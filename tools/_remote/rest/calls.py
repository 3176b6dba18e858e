"""Running a read or a write, and saying what the API's answer means for the record.

ToolError says that nothing happened, and OutcomeUnknown that something may have. After a ConnectionError the gate sends
a repeatable or idempotent call again, and after TurnedAway one that it had already sent again.
"""

import asyncio
from http import HTTPStatus

from tools._api.schema import Json
from tools._api.tool import Context, OutcomeUnknown, ToolError, TurnedAway
from tools._remote.rest.client import Answer, Client, NotSent
from tools._remote.rest.endpoint import Endpoint, Request

MOST_READ_TRIES = 3
PAUSE = 1
"""Seconds before a read that was turned away is sent again, unless the API says how long to wait."""


def longest_read(client: Client) -> float:
    """The most seconds that a read takes: its last try starts within the time-out, and may take as long again."""
    return 2 * client.timeout


async def write(client: Client, endpoint: Endpoint, key_header: str | None, arguments: Json, context: Context) -> str:
    """Send a write once. With a header for an idempotency key, the gate may send it again if its answer is lost."""
    in_doubt = ConnectionError if key_header else OutcomeUnknown
    try:
        answer = await client.send(endpoint.request(arguments), {key_header: context.call_id} if key_header else {})
    except NotSent as error:
        raise TurnedAway(f"nothing was sent: {error}") from None
    except (ConnectionError, TimeoutError) as error:
        raise in_doubt(str(error)) from None
    match answer.status // 100:
        case 2:
            return answer.text if answer.text and answer.is_whole else f"The API answered {answer}"
        case 3:
            raise OutcomeUnknown(f"the API answered with a redirect, which is not followed. {answer}")
        case 4 if answer.status == HTTPStatus.CONFLICT:  # As it answers a key whose first request is still running.
            raise TurnedAway(f"the API refused it. {answer}")
        case 4:
            raise ToolError(f"the API refused it. {answer}")
        case _:
            raise in_doubt(f"the API answered {answer}")


async def read(client: Client, endpoint: Endpoint, arguments: Json, context: Context) -> str:
    try:
        answer = await fetch(client, endpoint.request(arguments))
    except TimeoutError as error:  # Another try would keep the chat waiting as long again.
        raise OutcomeUnknown(str(error)) from None
    match answer.status // 100:
        case 2 if answer.is_whole:
            return answer.text or f"The API answered {answer}"
        case 2:
            raise OutcomeUnknown(f"the API answered {answer}")
        case 3:
            raise OutcomeUnknown(f"the API answered with a redirect, which is not followed. {answer}")
        case _ if answer.retry_after is not None:
            raise ToolError(f"the API asks to wait {answer.retry_after:.0f} s. {answer}")
        case 4:
            raise ToolError(f"the API refused it. {answer}")
        case _:
            raise ConnectionError(f"the API answered {answer}")


async def fetch(client: Client, request: Request) -> Answer:
    """The answer to a read, which is sent again while the API turns it away or cannot be reached, and time is left."""
    clock = asyncio.get_running_loop().time
    last_start = clock() + client.timeout
    tries_left = MOST_READ_TRIES

    def may_wait(seconds: float) -> bool:
        return tries_left > 0 and clock() + seconds < last_start

    while True:
        tries_left -= 1
        try:
            answer = await client.send(request)
        except NotSent as error:
            if not may_wait(PAUSE):
                raise ToolError(f"nothing was sent: {error}") from None
            await asyncio.sleep(PAUSE)
            continue
        pause = _pause_after(answer)
        if pause is None or not may_wait(pause):
            return answer
        await asyncio.sleep(pause)


def _pause_after(answer: Answer) -> float | None:
    """How long to wait before another try. None unless the API said to come back later."""
    if answer.status >= HTTPStatus.BAD_REQUEST and answer.retry_after is not None:
        return answer.retry_after
    return PAUSE if answer.status == HTTPStatus.TOO_MANY_REQUESTS else None
