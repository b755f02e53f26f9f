"""A dataset hub on loopback, which serves a dictionary of files as any repository at any revision."""

import hashlib
import json
import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "0" * 40


@contextmanager
def serving(handler):
    """The URL of a server that answers with `handler`."""
    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def hub_environment(url, home):
    """For a new process, since the clients read these once."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    ours = {"HF_ENDPOINT": url, "HF_HOME": str(home), "XDG_CACHE_HOME": str(home), "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    return kept | ours | {"HF_HUB_DISABLE_TELEMETRY": "1", "NO_PROXY": "127.0.0.1"}


def hub(files, asked, card=None, failures=()):
    """A handler that serves `files`, and adds each path that it is asked for to `asked`.

    It first answers with each of the statuses in `failures`.
    """
    failures = list(failures)
    entries = [{"type": "file", "path": name, "size": len(body), "oid": _oid(body)} for name, body in files.items()]
    folders = {name[:cut] for name in files for cut, char in enumerate(name) if char == "/"}
    entries += [{"type": "directory", "path": name, "oid": COMMIT} for name in sorted(folders)]

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            path = unquote(url.path)
            asked.append(path)
            if failures:
                self.send_response(failures.pop(0))
                self.send_header("X-Error-Code", "GatedRepo" if "gated" in path else "")
                self.send_header("Content-Length", "0")
                self.end_headers()
                return
            commit = next(iter(re.findall("[0-9a-f]{40}", path)), COMMIT)
            if "/resolve/" in path:
                body = files.get(path.split("/", 6)[6])
            elif "/paths-info/" in path:
                wanted = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["paths"]
                body = json.dumps([entry for entry in entries if entry["path"] in wanted]).encode()
            elif "/tree/" in path:
                under, deep = "/".join(path.split("/")[7:]), "recursive=true" in url.query.lower()
                inside = [e for e in entries if e["path"].startswith(under + "/" if under else "")]
                listed = [e for e in inside if deep or e["path"].rpartition("/")[0] == under]
                body = json.dumps(listed).encode() if listed else None
            else:
                siblings = [{"rfilename": name} for name in files]
                about = {"id": "/".join(path.split("/")[3:5]), "sha": commit, "siblings": siblings, "cardData": card}
                body = json.dumps(about).encode()
            self.send_response(404 if body is None else 200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header(*(("X-Error-Code", "EntryNotFound") if body is None else ("ETag", _oid(body))))
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body or b"")

        do_HEAD = do_POST = do_GET

    return Hub


def _oid(body):
    return hashlib.sha1(body).hexdigest()
