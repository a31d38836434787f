"""An embeddings endpoint for tests: a real encoder, with faults that a test can inject."""

import contextlib
import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from s3rm.retrieval.embedding.download import download
from s3rm.retrieval.embedding.encoder import Encoder
from s3rm.retrieval.embedding.models import ENGLISH_MINILM, ModelError

SMALL_MODEL = ENGLISH_MINILM


@cache
def model_folder():
    try:
        return download(SMALL_MODEL)
    except ModelError as error:
        pytest.skip(str(error))


@cache
def small_encoder():
    return Encoder(model_folder())


class Endpoint:
    """`fault`, if set, is given the texts and the good reply, and returns a status and a body."""

    def __init__(self, encode, port=0):
        self.texts, self.requests, self.fault = [], [], None
        self.open = threading.Event()
        self.open.set()
        self._encode = encode
        self.port = port
        self.start()

    @property
    def settings(self):
        return {
            "S3RM_EMBEDDING_PROVIDER": "openai",
            "S3RM_EMBEDDING_URL": f"http://127.0.0.1:{self.port}/v1",
            "S3RM_EMBEDDING_MODEL": SMALL_MODEL.name,
            "S3RM_EMBEDDING_TIMEOUT_SECONDS": "60",
        }

    def start(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, body = answer({**request, "path": self.path, "headers": self.headers})
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(content)))
                    self.send_header("Location", "/elsewhere")
                    self.end_headers()
                    self.wfile.write(content)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        texts = request["input"]
        self.requests.append(request)
        self.texts += texts
        self.open.wait()
        data = [{"index": i, "embedding": self._encode(t).tolist()} for i, t in enumerate(texts)]
        # The API orders by `index`, not by position.
        reply = {"data": data[::-1]}
        return self.fault(texts, reply) if self.fault else (200, reply)
