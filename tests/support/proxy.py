"""A loopback TCP proxy in front of a throw-away PostgreSQL, which can cut or silence its connections."""

import asyncio
import contextlib
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(eq=False)
class _Link:
    ends: list
    silent: bool

    def abort(self):
        for end in self.ends:
            end.transport.abort()


class Proxy:
    """`async with Proxy(url) as proxy:` makes `proxy.url` lead to the same database."""

    def __init__(self, url):
        self._target = urlsplit(url)
        self._links = set()
        self._serving = set()
        self._fault = None

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        login, port = self._target.netloc.rpartition("@")[0], self._server.sockets[0].getsockname()[1]
        self.url = self._target._replace(netloc=f"{login}@127.0.0.1:{port}").geturl()
        return self

    async def __aexit__(self, *_):
        self._server.close()
        while self._serving:
            self.cut()
            await asyncio.wait(self._serving, timeout=0.1)

    def cut(self):
        """Break every connection, and each new one until `heal`."""
        self._fault = "cut"
        for link in list(self._links):
            link.abort()

    def silence(self):
        """Every connection stays open and never carries anything again. So does each new one until `heal`."""
        self._fault = "silent"
        for link in list(self._links):
            link.silent = True

    def heal(self):
        self._fault = None

    async def _serve(self, reader, writer):
        link = _Link([writer], silent=self._fault == "silent")
        self._links.add(link)
        self._serving.add(task := asyncio.current_task())
        task.add_done_callback(self._serving.discard)
        with contextlib.suppress(OSError):
            if self._fault != "cut":
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target.port)
                link.ends.append(far_writer)
                await asyncio.gather(_pump(link, reader, far_writer), _pump(link, far_reader, writer))
        link.abort()
        self._links.discard(link)


async def _pump(link, source, sink):
    with contextlib.suppress(OSError):
        while data := await source.read(65536):
            if not link.silent:
                sink.write(data)
                await sink.drain()
    if not link.silent:
        sink.close()
