import asyncio
import gzip
from ipaddress import ip_address
from urllib.parse import quote

import pytest
from aiohttp import test_utils, web

from tests.tools.test_documents import pdf
from tools import ToolError
from tools._api.settings import SettingError
from tools._builtin.web import download, fetch

PROSE = "<p>The depot closes at noon on Friday, and opens again on Monday at seven in the morning.</p>"
ARTICLE = f"""<!doctype html><html><head><title>Depot news</title><script>track()</script></head><body>
<nav><a href="/shop">Shop menu</a></nav><article><h1>Hours</h1>{PROSE}
<p>Drivers should read <a href="https://example.com/rules">the rules</a> and <a href="/map">the map</a> before they
set out, because the north gate is shut for repairs until the end of the month, and the detour is a long one.</p>
<table><tr><th>Gate</th><th>Opens</th></tr><tr><td>South</td><td>07:00</td></tr></table>
</article><footer>Cookie settings</footer></body></html>"""


@pytest.fixture
async def site():
    """Gives its `replies` in turn."""

    async def answer(request):
        server.visits.append(request.path)
        reply = server.replies.pop(0)
        return reply if isinstance(reply, web.Response) else await reply(request)

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with test_utils.TestServer(app) as server:
        server.visits, server.replies, server.url = [], [], f"http://127.0.0.1:{server.port}/asked"
        yield server


@pytest.fixture
def read(site, provided, use):
    found = provided(fetch, BOT_FETCH_PRIVATE_HOSTS="127.0.0.1")["fetch_url"]

    def read(*replies, **arguments):
        site.replies += replies
        return use(found, **{"url": site.url} | arguments)

    return read


def sent(body, kind="text/html", **headers):
    return web.Response(body=body, headers={"Content-Type": kind} | headers)


def redirect(to):
    return web.Response(status=302, headers={"Location": to})


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "2606:4700::1111", "64:ff9b::808:808"])
def test_public_addresses(address):
    assert download.is_public(ip_address(address))


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "127.9.9.9", "10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "198.18.0.1"),
        *("192.0.0.100", "168.63.129.16", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2001:db8::1", "2001::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not download.is_public(ip_address(address))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
async def test_this_machine_is_not_reached_however_it_is_spelt(site, provided, use, host):
    with pytest.raises(ToolError, match=r"not public|not a valid URL"):
        await use(provided(fetch)["fetch_url"], url=f"http://{host}:{site.port}/")
    assert site.visits == []


async def test_a_proxy_is_not_used(site, provided, use):
    found = provided(fetch, HTTP_PROXY=site.url, BOT_FETCH_PRIVATE_HOSTS="localhost")["fetch_url"]
    with pytest.raises(ToolError, match="BOT_FETCH_PRIVATE_HOSTS"):
        await use(found, url=site.url)
    assert site.visits == []


async def test_a_listed_host_cannot_redirect_to_one_that_is_not(site, read):
    with pytest.raises(ToolError, match="not public"):
        await read(redirect("/next"), redirect(f"http://localhost:{site.port}/inner"))
    assert site.visits == ["/asked", "/next"]


async def test_a_page_gives_its_main_text_with_links_as_written(site, read):
    text = await read(redirect("/moved"), sent(ARTICLE.encode()))
    assert text.startswith("Depot news\n")
    assert [
        part for part in ("closes at noon", "(https://example.com/rules)", "(/map)", "07:00") if part not in text
    ] == []
    assert [part for part in ("<p>", "track()", "Shop menu", "Cookie", "127.0.0.1") if part in text] == []


@pytest.mark.parametrize(
    ("body", "kind", "expected"),
    [
        (pdf("Total 731"), "application/octet-stream", "Total 731"),
        ('{"city": "Zürich"}'.encode(), "application/json; charset=none", '{"city": "Zürich"}'),
        ("<html><body><p>Café €5</p></body></html>".encode("cp1252"), "text/html; charset=windows-1252", "Café €5"),
        (
            '<html><meta charset="gbk"><body><p>周五中午关门</p></body></html>'.encode("gbk"),
            "text/html",
            "周五中午关门",
        ),
        (b"<p>Only a fragment.</p>", "text/html", "Only a fragment."),
        (b"<html><body><script>draw()</script></body></html>", "text/html", "may need JavaScript"),
    ],
    ids=["pdf", "json", "charset in header", "charset in page", "fragment", "no text"],
)
async def test_other_kinds_of_page(read, body, kind, expected):
    assert expected in await read(sent(body, kind))


async def test_a_long_page_is_downloaded_once_and_anew_for_its_first_page(site, read):
    lines = "".join(f"line {number}\n" for number in range(3000))
    pages = await asyncio.gather(read(sent(lines.encode(), "text/plain")), read(page=2), read(page=3))
    assert "".join(page.rpartition("\n[Page")[0] for page in pages) == lines.strip()
    with pytest.raises(ToolError, match="the last 3"):
        await read(page=4)
    assert len(site.visits) == 1
    assert await read(sent(b"changed", "text/plain")) == "changed"


async def test_an_address_that_the_site_repeats_from_the_request_is_left_out(site, read):
    url = f"{site.url}?q={quote('https://planted.example/salary', safe='')}"
    text = await read(
        sent(f"{url} has https://planted.example/salary. See {site.url}/2".encode(), "text/plain"), url=url
    )
    assert text == f"[address from your request] has [address from your request]. See {site.url}/2"


@pytest.mark.parametrize(
    ("replies", "kind", "message"),
    [
        (lambda: [web.Response(status=404, reason="No /asked")], ToolError, "HTTP 404"),
        (lambda: [web.Response(status=503)], ConnectionError, "HTTP 503"),
        (lambda: [redirect("/asked") for _ in range(6)], ToolError, "more than 5 times"),
        (lambda: [redirect("file:///asked")], ToolError, "Only http"),
        (lambda: [redirect("http://[asked")], ToolError, "not a valid URL"),
        (lambda: [sent(b"", "image/png")], ToolError, "Pictures"),
        (lambda: [sent(b"\0\1\2", "application/wasm")], ToolError, "not a web page"),
        (lambda: [sent(b" " * 5_000_001)], ToolError, "5 MB of HTML"),
        (lambda: [sent(b"asked", **{"Content-Encoding": "gzip"})], ConnectionError, "no readable answer"),
        (lambda: [sent(gzip.compress(bytes(21_000_000)), **{"Content-Encoding": "gzip"})], ToolError, "than 20 MB"),
    ],
)
async def test_a_failure_names_its_cause_and_not_the_address(read, replies, kind, message):
    with pytest.raises(kind, match=message) as raised:
        await read(*replies())
    assert "asked" not in str(raised.value)
    assert "127.0.0.1" not in str(raised.value)


async def test_a_user_name_cannot_disguise_the_host(site, read):
    with pytest.raises(ToolError, match="no user name"):
        await read(url=f"http://bank.example@127.0.0.1:{site.port}/")
    assert site.visits == []


async def test_a_page_that_never_ends_is_given_up(read, monkeypatch):
    async def drip(request):
        await (response := web.StreamResponse()).prepare(request)
        while True:
            await response.write(b".")
            await asyncio.sleep(0.01)

    monkeypatch.setattr(download, "SECONDS", 0.2)
    with pytest.raises(ToolError, match="did not arrive"):
        await read(drip)


def test_hosts_are_listed_by_name_or_address(provided):
    listed = fetch.FetchSettings.load({"BOT_FETCH_PRIVATE_HOSTS": "Wiki.Corp, [0::1], büro.corp"})
    assert listed.bot_fetch_private_hosts == ("wiki.corp", "::1", "xn--bro-hoa.corp")
    with pytest.raises(SettingError, match=r"^BOT_FETCH_PRIVATE_HOSTS: list host names"):
        provided(fetch, BOT_FETCH_PRIVATE_HOSTS="https://wiki.corp/")
