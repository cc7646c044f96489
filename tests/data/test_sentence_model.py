"""A text project in a process of its own, whose only way out leads to a stand-in for the hub."""

import os
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
PROJECT = """
import os, sys
from dataclasses import replace

def guard(event, args):
    fault = None
    if event in ("socket.connect", "socket.sendto") and args[1][0] != "127.0.0.1":
        fault = f"outside request to {args[1]}"
    if event in ("socket.getaddrinfo", "socket.gethostbyname") and args[0] != "127.0.0.1":
        fault = f"outside request to {args[0]}"
    # Its uploader is native code, which no hook sees: it must never start.
    if event == "import" and args[0] == "onnxruntime":
        fault = os.environ.get("ORT_DISABLE_TELEMETRY") != "1" and "ONNX Runtime's telemetry is on"
    if fault:
        print(fault, file=sys.stderr, flush=True)
        os._exit(1)  # an exception might be swallowed

sys.addaudithook(guard)

from pairloom.data import Role, guess_schema, read_dataset
from pairloom.project import Library, home

dataset = read_dataset("texts.csv")
schema = replace(guess_schema(dataset, {"text": Role.TEXT}), text_model="sentences")
library = Library(home())
assert len(set(library.create(dataset, schema, 2).snapshot().labels)) == 2
library.close()
"""


@pytest.fixture(scope="module")
def published():
    from huggingface_hub import constants, hf_hub_download

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        try:
            return {
                f"/{MODEL}/resolve/{REVISION}/{file}": Path(
                    hf_hub_download(MODEL, file, revision=REVISION)
                ).read_bytes()
                for file in ("tokenizer.json", "onnx/model_quantized.onnx")
            }
        except OSError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"the model cannot be downloaded: {error}")


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.add(self.path)
        content = self.server.files.get(self.path, b"")
        self.send_response(200 if content else 404)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    do_POST = do_GET


@pytest.fixture
def hub(published):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.asked = dict(published), set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def make_project(hub, folder):
    texts = [f"{topic} {n}" for topic in ("my parcel is late", "I forgot my PIN") for n in range(9)]
    (folder / "texts.csv").write_text("\n".join(["text", *texts]))
    words = ("HF_", "PROXY", "TELEMETRY", "DO_NOT_TRACK")
    env = {k: v for k, v in os.environ.items() if not any(word in k.upper() for word in words)}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(folder / "hub")}
    command = [sys.executable, "-c", PROJECT]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_a_text_project_asks_only_for_the_model_and_only_once(hub, tmp_path):
    for expected in (set(hub.files), set()):
        hub.asked.clear()
        run = make_project(hub, tmp_path)
        assert run.returncode == 0, run.stderr
        assert hub.asked == expected


def test_a_model_that_is_not_the_published_one_is_refused(hub, tmp_path):
    path = f"/{MODEL}/resolve/{REVISION}/onnx/model_quantized.onnx"
    hub.files[path] = hub.files[path][:1000]
    assert "quantized.onnx is damaged, or is not the" in make_project(hub, tmp_path).stderr
