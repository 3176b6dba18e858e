import asyncio
import contextlib
import email.policy
import ssl

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult
from hypothesis import given, settings
from hypothesis import strategies as st

from tools import ToolError
from tools._api.settings import SettingError
from tools._builtin import mail

LETTER = {"to": "ann@example.com", "subject": "Report", "body": "Hello"}
SUBJECT_PIECES = ["Report", " ", "季度报告" * 4, "é", "=?", "?=", "utf-8?q?", "=0A", "x" * 70, ":"]
LOGIN = "bot%40example.com:p%2Fss-w%C3%B6rd@"


class Inbox:
    def __init__(self):
        self.received, self.logins, self.reply = [], [], "250 OK"

    def authenticate(self, server, session, envelope, mechanism, credentials):
        encrypted = server.transport.get_extra_info("ssl_object") is not None
        self.logins.append((credentials.login.decode(), credentials.password.decode(), encrypted))
        if credentials.password.decode() == "p/ss-wörd":
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 Not {credentials.password.decode()}")

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append(envelope)
        if not self.reply:
            server.transport.abort()
        return self.reply

    async def handle_QUIT(self, server, session, envelope):  # noqa: N802
        server.transport.abort()  # As many servers do. The mail has been accepted all the same.
        return "221 Bye"


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
async def mailer(inbox, provided, tmp_path, monkeypatch):
    """Starts an SMTP server and gives the tool that sends through it."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    async def start(scheme="smtp", login="", starttls=False):
        options = {"authenticator": inbox.authenticate, "auth_require_tls": False, "hostname": "localhost"}
        server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(inbox, tls_context=tls if starttls else None, **options),
            "127.0.0.1",
            0,
            ssl=tls if scheme == "smtps" else None,
        )
        stack.callback(server.close)
        url = f"{scheme}://{login}127.0.0.1:{server.sockets[0].getsockname()[1]}"
        return provided(mail, SMTP_URL=url, SMTP_FROM="助手 <bot@example.com>")["send_email"]

    with contextlib.ExitStack() as stack:
        yield start


def parse(content):
    return email.message_from_bytes(content, policy=email.policy.default)


async def test_mail_arrives_as_written(mailer, inbox, use):
    tool, body = await mailer(), "你好\n.\nBcc: eve@example.com\n" + "long " * 400
    assert tool.approvals == 1
    assert "accepted" in await use(tool, to="ann@example.com; bo+x@example.org", subject="季度报告", body=body)
    (envelope,) = inbox.received
    message = parse(envelope.content)
    assert envelope.content.isascii()
    assert (envelope.mail_from, envelope.rcpt_tos) == ("bot@example.com", ["ann@example.com", "bo+x@example.org"])
    assert (message["subject"], message["from"], message["bcc"]) == ("季度报告", "助手 <bot@example.com>", None)
    assert message.get_content().splitlines() == body.splitlines()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SUBJECT_PIECES), max_size=7))
def test_a_subject_is_refused_or_arrives_unchanged(pieces):
    subject = "".join(pieces).strip()
    try:
        mail._header_text(subject)
    except ValueError:
        return
    message = parse(mail._compose("bot@example.com", "ann@example.com", subject, "Hello", "c1"))
    assert message["subject"].strip() == subject
    assert message.get_content().strip() == "Hello"


@pytest.mark.parametrize(
    "bad",
    [
        {"to": "ann@example.com\r\nBcc: eve@example.com"},
        {"to": "ann@example.com <eve@example.com>"},
        {"to": "ann@exаmple.com"},
        {"to": "ann"},
        {"to": " , "},
        {"to": ",".join(f"a{n}@example.com" for n in range(21))},
        {"subject": "Hi\nBcc: eve@example.com"},
        {"subject": "Hi\u2028Bcc: eve@example.com"},
        {"subject": "=?utf-8?q?Hi=0D=0ABcc:_eve@example.com?="},
        {"body": "x" * 100_001},
    ],
)
async def test_a_bad_letter_never_reaches_an_admin(mailer, bad):
    with pytest.raises(ToolError, match=next(iter(bad))):
        (await mailer()).validate(LETTER | bad)


@pytest.mark.parametrize("server", [{"scheme": "smtps"}, {"starttls": True}])
async def test_the_password_travels_encrypted(mailer, inbox, use, server):
    await use(await mailer(login=LOGIN, **server), **LETTER)
    assert inbox.logins == [("bot@example.com", "p/ss-wörd", True)]
    assert len(inbox.received) == 1


async def test_a_server_without_tls_never_sees_the_password(mailer, inbox, use):
    with pytest.raises(ToolError, match="STARTTLS"):
        await use(await mailer(login=LOGIN), **LETTER)
    assert not inbox.logins


async def test_nor_does_one_with_an_unknown_certificate(mailer, inbox, use, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(ToolError, match="certificate"):
        await use(await mailer(login=LOGIN, starttls=True), **LETTER)
    assert not inbox.logins


async def test_a_refused_password_is_not_repeated(mailer, use):
    with pytest.raises(ToolError, match=r"Not \*\*\*"):
        await use(await mailer(login="bot:mistyped@", starttls=True), **LETTER)


async def test_one_refused_recipient_stops_the_whole_email(mailer, inbox, use):
    with pytest.raises(ToolError, match=r"nobody@example\.com"):
        await use(await mailer(), **LETTER | {"to": "ann@example.com, nobody@example.com"})
    assert not inbox.received


@pytest.mark.parametrize(("reply", "kind"), [("554 Spam", ToolError), ("", ConnectionError), ("?", ConnectionError)])
async def test_only_a_clear_refusal_means_that_nothing_was_sent(mailer, inbox, use, reply, kind):
    inbox.reply = reply
    with pytest.raises(kind):
        await use(await mailer(), **LETTER)
    assert len(inbox.received) == 1


async def test_an_unreachable_server_means_that_nothing_was_sent(provided, use, closed_port):
    tool = provided(mail, SMTP_URL=f"smtp://127.0.0.1:{closed_port}", SMTP_FROM="bot@example.com")["send_email"]
    with pytest.raises(ToolError, match="not sent"):
        await use(tool, **LETTER)


def test_mail_is_off_until_it_has_both_settings(off):
    assert off(mail) == ["SMTP_URL"]
    assert off(mail, SMTP_URL="smtp://127.0.0.1") == ["SMTP_FROM"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SMTP_URL", "mail.example.com"),
        ("SMTP_URL", "smtp://bot:hunter2/x@mail.example.com"),
        ("SMTP_URL", "smtp://bot:12#hunter2@mail.example.com"),
        ("SMTP_URL", "smtp://mail.example.com:hunter2"),
        ("SMTP_URL", "smtp://bot:hunter2@mail.example.com:465"),
        ("SMTP_URL", "smtps://bot:hunter2@mail.example.com:587"),
        ("SMTP_FROM", "the bot"),
    ],
)
def test_a_wrong_setting_is_named_but_not_quoted(provided, name, value):
    with pytest.raises(SettingError, match=name) as failure:
        provided(mail, **{name: value})
    assert "hunter2" not in str(failure.value)
