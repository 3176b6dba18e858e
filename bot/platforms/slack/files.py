"""Files to and from Slack."""

from urllib.parse import urljoin

import aiohttp

from bot.core.records import Attachment
from bot.platforms.base import Refused, TooLarge
from bot.platforms.slack.api import Api

LARGEST_DOWNLOAD = 20 << 20
_REDIRECTS = 4


async def upload(api: Api, channel: str, thread: str, name: str, content: bytes) -> None:
    # The SDK's files_upload_v2 takes these same steps, but does not tell an outage from a refusal in the second.
    slot = await api.call("files.getUploadURLExternal", filename=name, length=len(content))
    async with api.request("POST", slot["upload_url"], data=content):
        pass
    files = [{"id": slot["file_id"], "title": name}]
    await api.call("files.completeUploadExternal", files=files, channel_id=channel, thread_ts=thread or None)


async def download(api: Api, attachment: Attachment) -> bytes:
    _check_size(attachment.size)
    url = attachment.handle
    for _ in range(_REDIRECTS):
        async with api.request("GET", url, headers=api.authorization) as response:
            if response.status == 200:
                return await _content(response)
            url = urljoin(url, response.headers.get("Location", ""))
    raise Refused("too many redirects")


async def _content(response: aiohttp.ClientResponse) -> bytes:
    # An HTML file that someone shared comes as a download, and so has this header.
    if response.content_type == "text/html" and "Content-Disposition" not in response.headers:
        raise Refused("Slack sent its sign-in page instead of the file: add the files:read scope and reinstall the app")
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        _check_size(len(content))
    return bytes(content)


def _check_size(size: int) -> None:
    if size > LARGEST_DOWNLOAD:
        raise TooLarge(f"the file is over {LARGEST_DOWNLOAD >> 20} MB")
