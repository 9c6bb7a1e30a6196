import hashlib
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from zipfile import ZipFile

import pytest

from symcore.corpora import sproat


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.answer(self)

    def send(self, body, *, length=None):
        self.send_response(200)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback server in place of the archive's real address, in every test. Set its `answer`."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        server.answer = lambda handler: handler.send_error(404)
        monkeypatch.setattr(sproat, "URL", f"http://127.0.0.1:{server.server_port}/corpora.zip")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def archive(monkeypatch):
    """A small invented archive, pinned in place of the real one."""
    xml = """<collection><entry><bib><title>A book</title></bib>
        <document><docText>
            <line><symbol><title> Red  fox </title></symbol><symbol><title>Owl></title></symbol></line>
            <symbolUnit><symbol><title>Hare</title>
                <alternative><symbolUnit><symbol><title>Rabbit</title></symbol></symbolUnit></alternative>
            </symbol></symbolUnit>
            <symbol><title> </title></symbol>
        </docText></document>
        <document><docText/></document>
        <document><docText><symbol><title>Hare</title></symbol></docText></document>
    </entry></collection>"""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as file:
        for member in sproat.MEMBERS.values():
            file.writestr(f"corpora/{member.file}.xml", xml)
    content = buffer.getvalue()
    monkeypatch.setattr(sproat, "SHA256", hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(sproat, "SIZE", len(content))
    return content


@pytest.fixture
def calls(tmp_path):
    file = tmp_path / "calls.txt"
    file.write_text("a b a c\nb c\n")
    return file
