"""Just enough of an OpenID Connect provider, on loopback. It signs in whoever `claims` names."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from harness import free_port

CLIENT = "pairloom"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", free_port()), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, auto_kid=True)
        self.claims = {}

    def __enter__(self):
        Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, base = urlsplit(self.path), self.server.url
        if url.path == "/authorize":
            query = dict(parse_qsl(url.query))
            back = urlencode({"code": query["nonce"], "state": query["state"]})
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{back}")
            self.end_headers()
        elif url.path == "/keys":
            self.reply(KeySet([self.server.key]).as_dict(private=False))
        else:
            paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token"}
            paths |= {"issuer": "", "jwks_uri": "/keys"}
            self.reply({name: base + path for name, path in paths.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        now, key = int(time.time()), self.server.key
        claims = {"iss": self.server.url, "sub": "1", "aud": CLIENT, "nonce": form["code"]}
        claims |= {"iat": now, "exp": now + 600} | self.server.claims
        token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
        self.reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def reply(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
