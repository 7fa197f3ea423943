"""Passes requests from 127.0.0.1:9000 on to the agent at ADDRESS, and spoils one answer when told to.

The order is the file `garble`, which holds "HOW METHOD PATH-PREFIX" and is removed once it has been obeyed.
"""

import contextlib
import http.client
import http.server
import pathlib
import sys

ORDER = pathlib.Path("garble")
BODIES = {
    "html": b"<html>\n<body>Welcome to the guest network</body>\n</html>",
    "types": b'{"proven": "yes", "evidence": {}, "services": 3}',
    "evidence": b'{"proven": true, "evidence": 7}',
    "huge": b'{"proven": true, "evidence": {}}' + b" " * (9 << 20),
    "endless": b"[" * 65536,
}


class Garbler(http.server.BaseHTTPRequestHandler):
    def take_order(self) -> str:
        with contextlib.suppress(FileNotFoundError):
            how, method, prefix = ORDER.read_text().split()
            if method == self.command and self.path.startswith(prefix):
                ORDER.unlink()
                return how
        return ""

    def pass_on(self) -> None:
        agent = http.client.HTTPConnection(sys.argv[1], 9982)
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        agent.request(self.command, self.path, request, dict(self.headers))
        answer = agent.getresponse()
        how = self.take_order()
        self.send_response(200 if how else answer.status)
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(BODIES[how] if how else answer.read())
            while how == "endless":
                self.wfile.write(BODIES[how])

    do_GET = do_PUT = do_DELETE = pass_on


server = http.server.ThreadingHTTPServer(("127.0.0.1", 9000), Garbler)
pathlib.Path("listening").touch()
server.serve_forever()
