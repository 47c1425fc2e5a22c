"""Programs on loopback that stand where a client expects the service."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@contextmanager
def answering(answer):
    """Yields its address, and the text of each request so far.

    `answer(method, path, headers, body)` gives a status, headers and a body, or None to hang up.
    """
    heard = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            heard.append(f"{self.requestline}\n{self.headers}{body.decode()}")
            reply = answer(self.command, self.path, dict(self.headers), body)
            if reply is None:
                self.close_connection = True
                return
            status, headers, content = reply
            self.send_response(status)
            for name, value in {**headers, "content-length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", heard
        finally:
            server.shutdown()


@contextmanager
def proxy_to(url, alter):
    """It passes each request on, and answers with `alter(path, reply)`."""
    with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60) as client:

        def answer(method, path, headers, body):
            client.cookies.clear()
            reply = client.request(method, path, headers=headers, content=body)
            kept = {name: reply.headers[name] for name in ("set-cookie",) if name in reply.headers}
            return alter(path, (reply.status_code, kept, reply.content))

        with answering(answer) as running:
            yield running


def losing(part, times):
    """An `alter` that loses the first replies to requests whose path has `part`."""
    lost = []

    def alter(path, reply):
        if part in path and len(lost) < times:
            return lost.append(path)
        return reply

    return alter
