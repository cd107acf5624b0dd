"""A reverse proxy on loopback that stalls, loses replies or is down when a test says so."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class _Handler(BaseHTTPRequestHandler):
    timeout = 2

    def handle_any(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = proxy.take_fault(f"{self.command} {self.path}")
        if fault == "stall":
            proxy.stalled.set()
            proxy.released.wait(120)
        if fault == "down" or not self.path.startswith(f"{proxy.prefix}/"):
            return
        reply = proxy.upstream.request(
            self.command, self.path.removeprefix(proxy.prefix), content=body, headers=self.headers.items()
        )
        proxy.upstream.cookies.clear()
        if fault == "lose":
            return
        status, content = (
            (502, b"<h1>Bad gateway</h1>") if fault == "502" else (reply.status_code, reply.content)
        )
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in reply.headers.multi_items():
                if name not in ("content-length", "content-encoding", "transfer-encoding"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = handle_any  # noqa: N815

    def log_message(self, *_):
        pass


class Proxy(ThreadingHTTPServer):
    request_queue_size = 64
    daemon_threads = False

    def __init__(self, upstream, prefix):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.prefix, self._faults = upstream, prefix, []
        self.url = f"http://127.0.0.1:{self.server_port}{prefix}"
        self.stalled, self.released = threading.Event(), threading.Event()

    def fail(self, request, fault, *, always=False):
        """Treat the next request that matches so: stall, down, lose (the reply), cut or 502."""
        self._faults.append((re.compile(request), fault, always))

    def mend(self):
        self._faults.clear()
        self.released.set()

    def take_fault(self, request):
        for rule in self._faults:
            if rule[0].search(request):
                if not rule[2]:
                    self._faults.remove(rule)
                return rule[1]
        return None


@contextmanager
def proxying(api, prefix=""):
    with (
        httpx.Client(base_url=api.url, timeout=120, trust_env=False) as upstream,
        Proxy(upstream, prefix) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield proxy
        finally:
            proxy.mend()
            proxy.shutdown()
