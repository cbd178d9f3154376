"""A chat server on loopback that answers as its test says."""

import json
import math
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "mock"
HANG_UP = object()


@dataclass
class Response:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **details):
    return Response(status, {"error": {"message": message, **details}}, headers or {})


def token(spelling, p=1.0, rivals=None):
    def entry(spelling, p):
        raw = spelling if isinstance(spelling, bytes) else spelling.encode()
        return {"token": raw.decode(errors="replace"), "bytes": list(raw), "logprob": math.log(p)}

    return entry(spelling, p) | {
        "top_logprobs": [entry(*option) for option in ({spelling: p} | (rivals or {})).items()]
    }


def completion(content, tokens="certain", finish_reason="stop", usage=(100, 10), **more):
    text = content if isinstance(content, str) else json.dumps(content)
    if tokens == "certain":
        tokens = [token(piece) for piece in re.findall(r"\s?\w+|\s?\W", text)]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": finish_reason,
        "logprobs": tokens and {"content": tokens},
    }
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Response(200, {"object": "chat.completion", "model": MODEL, "choices": [choice], "usage": counts, **more})


def prompt_of(request):
    return request["messages"][0]["content"]


class MockServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.models = Response(200, {"data": [{"id": MODEL}]})
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.authorizations, self.headers = [], [], []
        self.released = threading.Event()  # An answer that waits for this never comes while the test runs.

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self._send(self.server.models if self.path == "/v1/models" else Response(404, b"404 page not found"))

    def do_POST(self):
        raw = self.rfile.read(size := int(self.headers["Content-Length"]))
        if len(raw) < size:
            return self._send(HANG_UP)
        if self.path != "/v1/chat/completions":
            return self._send(Response(404, b"404 page not found"))
        self.server.requests.append(request := json.loads(raw))
        self.server.authorizations.append(self.headers["Authorization"])
        return self._send(self.server.answer(request))

    def _send(self, response):
        self.server.headers.append(str(self.headers))
        if response is HANG_UP:
            self.close_connection = True
            return
        is_raw = isinstance(response.body, bytes)
        body = response.body if is_raw else json.dumps(response.body).encode()
        self.send_response(response.status)
        kind = "text/html" if is_raw else "application/json"
        for name, value in ({"Content-Type": kind, "Content-Length": len(body)} | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
