"""Mail servers (aiosmtpd) and a webhook on loopback, which append what they receive to FOLDER/received.jsonl.

FOLDER holds cert.pem and key.pem. The ports are written to FOLDER/ports.json once all listen.
"""

import asyncio
import email
import email.policy
import json
import pathlib
import ssl
import sys
from typing import Any

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, Session

FOLDER = pathlib.Path(sys.argv[1])


def record(entry: dict[str, Any]) -> None:
    with open(FOLDER / "received.jsonl", "a", encoding="utf-8") as log:
        log.write(json.dumps(entry) + "\n")


class Inbox:
    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default)
        body = message.get_payload(decode=True)
        assert isinstance(body, bytes) and server.transport is not None
        record({
            "event": "mail",
            "tls": server.transport.get_extra_info("cipher") is not None,
            "login": bool(session.authenticated),
            "recipients": envelope.rcpt_tos,
            "headers": {name: str(value) for name, value in message.items()},
            "body": body.decode().replace("\r\n", "\n"),
        })
        return "250 OK"


class LingeringInbox(Inbox):
    async def handle_QUIT(self, _server: SMTP, _session: Session, _envelope: Envelope) -> str:
        await asyncio.sleep(30)
        record({"event": "goodbye"})
        return "221 Bye"


def check_login(_server: SMTP, _session: Session, _envelope: Envelope, _mechanism: str, login: Any) -> AuthResult:
    record({"event": "login"})
    return AuthResult(success=(login.login, login.password) == (b"robot", b"sw0rdfish"), handled=False)


async def webhook(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Refuses the first request for /flaky."""
    request, headers = (await reader.readuntil(b"\r\n\r\n")).split(b"\r\n", 1)
    body = await reader.readexactly(int(email.message_from_bytes(headers).get("Content-Length", 0)))
    refuse = b"/flaky" in request and not (FOLDER / "refused").exists()
    if refuse:
        (FOLDER / "refused").touch()
    elif body:
        record({"event": "post", "body": json.loads(body)})
    writer.write(b"HTTP/1.1 %d X\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}" % (503 if refuse else 200))
    writer.close()


async def stall(reader: asyncio.StreamReader, _writer: asyncio.StreamWriter) -> None:
    record({"event": "stalled"})
    await reader.read()
    record({"event": "abandoned"})


async def serve() -> None:
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(FOLDER / "cert.pem", FOLDER / "key.pem")
    loop = asyncio.get_running_loop()
    local: dict[str, Any] = {"host": "127.0.0.1", "port": 0}

    def smtp(**options: Any) -> SMTP:
        return SMTP(Inbox(), hostname="localhost", authenticator=check_login, **options)

    servers = {
        "starttls": await loop.create_server(
            lambda: smtp(tls_context=tls, require_starttls=True, auth_required=True), **local),
        "optional": await loop.create_server(lambda: smtp(tls_context=tls), **local),
        "smtps": await loop.create_server(lambda: smtp(auth_require_tls=False), ssl=tls, **local),
        "plain": await loop.create_server(lambda: smtp(auth_require_tls=False), **local),
        "lingering": await loop.create_server(lambda: SMTP(LingeringInbox(), hostname="localhost"), **local),
        "webhook": await asyncio.start_server(webhook, **local),
        "stalling": await asyncio.start_server(stall, **local),
    }
    ports = {name: server.sockets[0].getsockname()[1] for name, server in servers.items()}
    (FOLDER / "ports.tmp").write_text(json.dumps(ports))
    (FOLDER / "ports.tmp").rename(FOLDER / "ports.json")
    await asyncio.Event().wait()


asyncio.run(serve())
