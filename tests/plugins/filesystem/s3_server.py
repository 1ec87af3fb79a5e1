"""The server of `scripts/with-cluster s3`: a client that shares nothing with faro, and a proxy."""

import hashlib
import hmac
import http.client
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

# These are set only beside that server, so nothing here can reach another.
BUCKET = urlsplit(os.environ["FARO_CLUSTER_URL"]).netloc
SERVER = urlsplit(os.environ["AWS_ENDPOINT_URL"]).netloc


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    sent: int | None = None  # The connection ends after this much of the body.


def forward(method: str, target: str, headers: dict[str, str], body: bytes) -> Reply:
    connection = http.client.HTTPConnection(SERVER)
    try:
        connection.request(method, target, body or None, headers)
        reply = connection.getresponse()
        kept = {name.lower(): value for name, value in reply.getheaders()}
        kept.pop("transfer-encoding", None)
        return Reply(reply.status, reply.read(), kept)
    finally:
        connection.close()


def ask(
    method: str, key: str = "", query: dict[str, str] | None = None, body: bytes = b""
) -> Reply:
    path = quote(f"/{BUCKET}/{key}" if key else f"/{BUCKET}")
    pairs = "&".join(f"{k}={quote(v, safe='')}" for k, v in sorted((query or {}).items()))
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    headers = {"host": SERVER, "x-amz-content-sha256": "UNSIGNED-PAYLOAD", "x-amz-date": now}
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    names = ";".join(headers)
    request = "\n".join([method, path, pairs, lines, names, "UNSIGNED-PAYLOAD"])
    scope = f"{now[:8]}/us-east-1/s3/aws4_request"
    signed = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    signature = ("AWS4" + os.environ["AWS_SECRET_ACCESS_KEY"]).encode()
    for part in [*scope.split("/"), signed]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={os.environ['AWS_ACCESS_KEY_ID']}/{scope}, "
        f"SignedHeaders={names}, Signature={signature.hex()}"
    )
    reply = forward(method, f"{path}?{pairs}", headers, body)
    assert reply.status < 300, reply
    return reply


def put(objects: dict[str, bytes]) -> None:
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: ask("PUT", key, body=objects[key]), objects))


def keys(prefix: str) -> list[str]:
    query = {"list-type": "2", "prefix": prefix}
    found = []
    while True:
        page = ElementTree.fromstring(ask("GET", query=query).body)
        found += [key.text or "" for key in page.iterfind("{*}Contents/{*}Key")]
        if page.findtext("{*}IsTruncated") != "true":
            return sorted(key for key in found if not key.endswith("/"))
        query["continuation-token"] = page.findtext("{*}NextContinuationToken", "")


def uploads(prefix: str) -> list[str]:
    page = ElementTree.fromstring(ask("GET", query={"uploads": "", "prefix": prefix}).body)
    return [key.text or "" for key in page.iterfind("{*}Upload/{*}Key")]


def refusal(status: int, code: str) -> Reply:
    return Reply(status, f"<Error><Code>{code}</Code><Message>On cue</Message></Error>".encode())


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    def forward(self) -> Reply:
        return forward(self.method, self.target, self.headers, self.body)

    @property
    def key(self) -> str:
        return unquote(urlsplit(self.target).path).removeprefix(f"/{BUCKET}/")

    @property
    def kind(self) -> str:
        marks = {"list-type=": "list", "partNumber=": "part", "uploadId=": "upload"}
        found = [name for mark, name in marks.items() if mark in self.target]
        return f"{self.method} {found[0]}" if found else self.method


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"

    def serve(self) -> None:
        size = int(self.headers.get("content-length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.rfile.read(size))
        reply = self.server.answer(request) if len(request.body) == size else None
        self.close_connection = reply is None or reply.sent is not None
        if reply is None:
            return
        self.server.log.append((request.kind, len(reply.body)))
        self.send_response_only(reply.status)
        if self.command != "HEAD" or "content-length" not in reply.headers:
            reply.headers["content-length"] = str(len(reply.body))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body[: reply.sent])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


class Proxy(ThreadingHTTPServer):
    """`answer` decides each reply. None ends the connection without one."""

    request_queue_size = socket.SOMAXCONN

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https://localhost' if tls else 'http://127.0.0.1'}:{self.server_port}"
        self.answer: Callable[[Request], Reply | None] = Request.forward
        self.log: list[tuple[str, int]] = []  # Each request's kind, and the size of its reply.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Clients hang up when they cancel a request."""

    def close(self) -> None:
        self.shutdown()
        self.server_close()
