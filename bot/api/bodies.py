"""Reading and checking what a program sends, within bounds on its size, depth and time."""

import asyncio
import codecs
import math
from http import HTTPStatus
from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from bot.api.requests import ApiError

LARGEST_BODY = 256 * 1024
DEEPEST_BODY = 32
BODY_PATIENCE = 10
"""Seconds in which a request's body must arrive."""

Model = TypeVar("Model", bound=BaseModel)


async def read_json(request: web.Request) -> object:
    """The JSON in a request's body. Raises ApiError if it is too large, too deep, too slow or no JSON."""
    try:
        async with asyncio.timeout(BODY_PATIENCE):
            data = await request.clone(client_max_size=LARGEST_BODY).read()
        body = from_json(data.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except web.HTTPRequestEntityTooLarge:
        raise ApiError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over {LARGEST_BODY // 1024} KiB") from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise ApiError(HTTPStatus.REQUEST_TIMEOUT, f"the body did not arrive whole within {BODY_PATIENCE} s") from None
    except ValueError as error:
        raise ApiError(HTTPStatus.BAD_REQUEST, f"the body is not JSON in UTF-8 ({error})") from None
    _check_values(body, DEEPEST_BODY)
    return body


def _check_values(value: object, levels: int) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ApiError(HTTPStatus.BAD_REQUEST, "a number in the body is too large")
    if isinstance(value, dict | list):
        if not levels:
            raise ApiError(HTTPStatus.BAD_REQUEST, f"the body is nested more than {DEEPEST_BODY} levels deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, levels - 1)


def validated(model: type[Model], given: object) -> Model:
    """A body or a query as this model. Raises ApiError for its first problem."""
    if not isinstance(given, dict):
        raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "the body must be a JSON object")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, f"{problem['loc'][0]}: {cause}") from None
