"""Sending email through the operator's SMTP server."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.utils import formatdate, parseaddr
from typing import Annotated
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, PlainValidator, StringConstraints

from tools import Context, ToolError, tool
from tools._api.settings import Off, Settings

MAX_RECIPIENTS = 20
SECONDS_TO_CONNECT = 30
SECONDS_TO_SEND = 60
ADDRESS = re.compile(r"[\w#$&'*+/=^{|}~-]+(\.[\w#$&'*+/=^{|}~-]+)*@[A-Za-z\d-]+(\.[A-Za-z\d-]+)*", re.ASCII)


@dataclass(frozen=True)
class _Server:
    host: str
    port: int
    implicit_tls: bool
    user: str
    password: str = field(repr=False)


def _server(url: str) -> _Server:
    with contextlib.suppress(ValueError):  # Its text can quote the password.
        parts = urlsplit(url)
        user = unquote(parts.username or "")
        password = unquote(parts.password or "")
        has_more = parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme in ("smtp", "smtps") and parts.hostname and not has_more and bool(user) == bool(password):
            implicit_tls = parts.scheme == "smtps"
            return _Server(parts.hostname, parts.port or (465 if implicit_tls else 587), implicit_tls, user, password)
    raise ValueError(
        "write smtp://user:password@host:587 or smtps://user:password@host:465, "
        "with any / ? # [ ] % in the password percent-encoded"
    )


def _matching_port(server: _Server) -> _Server:
    # Otherwise it would come out only after an approval, as a time-out or a TLS error.
    if server.port in ((25, 587) if server.implicit_tls else (465,)):
        raise ValueError("write smtps:// for port 465, and smtp:// for ports 25 and 587")
    return server


def _header_text(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", text):
        raise ValueError("write one line, with no control characters")
    # It would be decoded on the way out, into text that no admin saw, line breaks included.
    if re.search(r"=\?[^?]*\?[bq]\?", text, re.IGNORECASE):
        raise ValueError("write plain text, not a MIME encoded word")
    return text


def _sender(text: str) -> str:
    if not ADDRESS.fullmatch(parseaddr(_header_text(text))[1]):
        raise ValueError("write bot@example.com or Name <bot@example.com>")
    return text


def _recipients(text: str) -> str:
    addresses = dict.fromkeys(filter(None, (part.strip(" ") for part in re.split("[,;，；]", text))))
    if not 1 <= len(addresses) <= MAX_RECIPIENTS:
        raise ValueError(f"give 1 to {MAX_RECIPIENTS} addresses")
    for address in addresses:
        if len(address) > 254 or not ADDRESS.fullmatch(address):
            raise ValueError(f"{address[:80]!r} is not a plain ASCII address such as ann@example.com")
    return ", ".join(addresses)


Recipients = Annotated[str, AfterValidator(_recipients)]
Subject = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500), AfterValidator(_header_text)]
Body = Annotated[str, StringConstraints(max_length=100_000)]


class MailSettings(Settings):
    smtp_url: Annotated[_Server | None, PlainValidator(_server), AfterValidator(_matching_port)] = None
    smtp_from: Annotated[str, AfterValidator(_sender)] = ""


def provide() -> Iterator[Callable[..., object] | Off]:
    settings = MailSettings.load()
    server = settings.smtp_url
    if not (server and settings.smtp_from):
        yield Off("send_email", "SMTP_FROM" if server else "SMTP_URL")
        return

    @tool(
        approval=True,
        destinations=["to"],
        timeout=SECONDS_TO_CONNECT + SECONDS_TO_SEND + 30,
        title="Send the email {subject} to {to}",
    )
    async def send_email(to: Recipients, subject: Subject, body: Body, context: Context) -> str:
        """Send a plain-text email.

        Args:
            to: An address, or several separated by commas
        """
        message = _compose(settings.smtp_from, to, subject, body, context.call_id)
        await _deliver(server, parseaddr(settings.smtp_from)[1], to.split(", "), message)
        return f"The mail server accepted the email to {to}."

    yield send_email


def _compose(sender: str, to: str, subject: str, body: str, call_id: str) -> bytes:
    from email.header import Header
    from email.headerregistry import Address
    from email.message import EmailMessage
    from email.policy import SMTP

    name, address = parseaddr(sender)
    user, _, domain = address.partition("@")
    message = EmailMessage(policy=SMTP.clone(cte_type="7bit", refold_source="none"))
    message["From"] = Address(name, user, domain)
    message["To"] = to
    # The policy's own folding adds and drops spaces around non-ASCII words.
    message.set_raw(
        "Subject", subject if subject.isascii() else Header(subject, "utf-8", header_name="Subject").encode()
    )
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{call_id}@{domain}>"
    message.set_content(body)
    return message.as_bytes()


async def _deliver(server: _Server, sender: str, recipients: list[str], message: bytes) -> None:
    """Hands an email to the server. Raises ToolError only if the server certainly did not take it."""
    import aiosmtplib

    def reason(error: Exception) -> str:
        text = str(error) or type(error).__name__
        return text.replace(server.password, "***") if server.password else text

    # Left at None, STARTTLS is skipped when it is not offered, and the password would go in the clear.
    start_tls = True if server.password and not server.implicit_tls else None
    smtp = aiosmtplib.SMTP(hostname=server.host, port=server.port, use_tls=server.implicit_tls, start_tls=start_tls)
    with contextlib.closing(smtp):
        try:
            async with asyncio.timeout(SECONDS_TO_CONNECT):
                await smtp.connect()
                if server.password:
                    await smtp.login(server.user, server.password)
                await smtp.mail(sender)
                # One refusal stops it for everyone, so that an email goes out as approved or not at all.
                for recipient in recipients:
                    await smtp.rcpt(recipient)
        except (aiosmtplib.SMTPException, OSError) as error:
            raise ToolError(f"The email was not sent: {reason(error)}") from None
        try:
            await smtp.data(message, timeout=SECONDS_TO_SEND)
        except (aiosmtplib.SMTPException, OSError) as error:
            if isinstance(error, aiosmtplib.SMTPDataError) and error.code >= 400:
                raise ToolError(f"The mail server refused the email: {reason(error)}") from None
            raise ConnectionError(f"The mail server did not confirm, but may send it: {reason(error)}") from None
        with contextlib.suppress(aiosmtplib.SMTPException, OSError):
            await smtp.quit(timeout=2)
