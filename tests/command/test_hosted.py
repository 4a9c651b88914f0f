import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from .samples import NOTES, TIDES


@pytest.fixture
def service():
    """An embedding service on loopback. Gives its address, and the key and model of each request."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            calls.append((self.headers["Authorization"], request["model"]))
            vectors = [[float(w in text) for w in ("tides", "bees", "café")] for text in request["input"]]
            body = json.dumps({"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)]})
            self.send_response(200 if self.headers["Authorization"] == "Bearer right-key" else 401)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # after one refusal, the client hangs up on its other requests
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", calls
        server.shutdown()


@pytest.mark.parametrize("model", ["openai:nomic-embed-text:v1.5", "jina:jina-embeddings-v3"])
def test_a_hosted_model_takes_its_key_from_the_environment(select, service, monkeypatch, model):
    url, calls = service
    options = "-q", "tides", "--top-n", 1, "--embeddings", model, "--base-url", url, "--api-key-env", "KEY"
    monkeypatch.delenv("KEY", raising=False)
    assert "--api-key-env names is not set" in select(NOTES, *options).error
    monkeypatch.setenv("KEY", "right-key")
    assert select(NOTES, *options).out == TIDES + "\n"
    assert set(calls) == {("Bearer right-key", model.partition(":")[2])}
    monkeypatch.setenv("KEY", "wrong-key")
    assert "401" in select(NOTES, *options).error


def test_a_key_on_the_command_line_is_refused_and_not_repeated(select):
    message = select(NOTES, "--api-key", "sk-secret").error
    assert "--api-key-env" in message
    assert "sk-secret" not in message
