"""A small web server for one job. Only a browser that has its address, with the token, gets anything."""

import ipaddress
import json
import re
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.labelling.job import Job
from fieldscore.labelling.page.actions import Actions

MAX_BODY_BYTES = 1 << 20
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_STATIC = {each.name: each for each in (files(__package__) / "static").iterdir() if each.name.split(".")[-1] in _TYPES}
_IMAGE = re.compile(r"image/([0-9]{1,9})/([0-9]{1,9})")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(job: Job, host: str = "127.0.0.1", port: int = 0, open_browser: bool = True) -> None:
    """Print the page's address, and serve it until Ctrl+C."""
    with Server(job, host, port) as server, suppress(KeyboardInterrupt):
        notes = ["Each answer is saved as it is given. Press Ctrl+C to stop."]
        if server.is_shared:
            notes += ["Anyone with this address can read the documents and answer. The connection is not encrypted."]
        print(f"Open {server.address}", *notes, sep="\n", file=sys.stderr, flush=True)
        if open_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two programs share the port.
    request_queue_size = 64

    def __init__(self, job: Job, host: str = "127.0.0.1", port: int = 0) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.token, self.actions = secrets.token_urlsafe(24), Actions(job)
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError, TypeError) as error:
            raise InputError(
                f"Cannot listen on {host}, port {port} ({error}). Give another --host or --port."
            ) from None
        bound = ipaddress.ip_address(str(self.server_address[0]))
        self.is_shared, self._is_everywhere = not bound.is_loopback, bound.is_unspecified
        self.actions.asks_name = self.is_shared
        name = (socket.gethostname() if self._is_everywhere else host).lower()
        self._names = {name, str(bound), "localhost", *([f"{name}.local"] if self._is_everywhere else [])}
        self.address = f"http://{f'[{name}]' if ':' in name else name}:{self.server_address[1]}/{self.token}/"

    def answers_to(self, host: str) -> bool:
        """Whether a Host header means this server. Any other name may be another site's, pointed at this machine."""
        name = re.sub(r":[0-9]+$", "", host).strip("[]").lower()  # A tunnel may change the port.
        with suppress(ValueError):
            if self._is_everywhere and ipaddress.ip_address(name):
                return True
        return name in self._names

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)

    def server_close(self) -> None:
        super().server_close()
        self.actions.release()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30  # Seconds for which a client may stall.

    def do_GET(self) -> None:
        if (name := self._admitted()) is None:
            return
        if file := _STATIC.get(name or "index.html"):
            return self._send(HTTPStatus.OK, f"{_TYPES[file.name.split('.')[-1]]}; charset=utf-8", file.read_bytes())
        with suppress(UnreadableError, InputError):
            if (found := _IMAGE.fullmatch(name)) and (jpeg := self.server.actions.image(*map(int, found.groups()))):
                return self._send(HTTPStatus.OK, "image/jpeg", jpeg)
        self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if (name := self._admitted()) is None:
            return
        if name not in Actions.NAMES:
            return self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > MAX_BODY_BYTES:
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send at most {MAX_BODY_BYTES >> 20} MiB.")
        try:
            reply = getattr(self.server.actions, name)(**json.loads(self.rfile.read(int(length))))
        except (InputError, UnreadableError) as error:
            return self._refuse(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, f"The request was not understood ({error!r}).")
        except Exception:
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, "That step failed. The terminal says why.")
            raise
        self._send(HTTPStatus.OK, "application/json", json.dumps(reply).encode())

    def _admitted(self) -> str | None:
        """What is asked for after the token, or None if the request has been refused."""
        host, (token, slash, name) = self.headers.get("Host", ""), self.path[1:].partition("/")
        if not self.server.answers_to(host) or self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            self._refuse(HTTPStatus.FORBIDDEN, "This server does not answer to that host name or origin.")
        elif not secrets.compare_digest(token.encode(), self.server.token.encode()):
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that the command printed. It is new each time.")
        elif not slash:
            self._send(HTTPStatus.FOUND, "text/plain", b"", Location=f"/{self.server.token}/")
        else:
            return name.partition("?")[0]
        return None

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, "text/plain; charset=utf-8", reason.encode(errors="replace"))

    def _send(self, status: HTTPStatus, kind: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | headers | {"Content-Type": kind, "Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since every path holds the token."""
