"""The processes and servers of the tests."""

import contextlib
import http.client
import http.server
import json
import os
import socket
import subprocess
import threading
import time

SECRET = "s3cr3t/+key"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def free_ports(count):
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Seaweed:
    BUCKET = "backups"

    def __init__(self, program, folder):
        identity = {"name": "test", "credentials": [{"accessKey": "id", "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = free_ports(len(options))
        self.port = ports[0]
        self._folder = folder
        self._words = [program, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3"]
        self._words += [f"-dir={folder}", f"-s3.config={folder}/s3.json", "-master.volumeSizeLimitMB=256"]
        self._words += ["-s3.port.iceberg=0", *(f"{name}={port}" for name, port in zip(options, ports, strict=True))]
        self.start()

    def curl(self, path, *words):
        signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"id:{SECRET}"]
        signing += ["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        url = f"http://127.0.0.1:{self.port}/{path}"
        asking = ["curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "5", *signing, *words, url]
        return subprocess.run(asking, capture_output=True, check=False).returncode == 0

    def start(self):
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(self._words, cwd=self._folder, stdout=log, stderr=log)

        def is_ready():
            assert self._process.poll() is None, (self._folder / "log").read_text()[-2000:]
            self.curl(self.BUCKET, "--request", "PUT")
            probe = f"{self.BUCKET}/probe"
            return self.curl(probe, "--request", "PUT", "--data", "x" * 5000) and self.curl(probe)

        wait_until(is_ready, 120)

    def kill(self):
        self._process.kill()
        self._process.wait()


class Proxy:
    """Passes requests on, but for those for which `mischief(method, path)` returns a fault or a whole reply."""

    def __init__(self, port):
        self.mischief = lambda method, path: None
        self.requests = []
        proxy = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                proxy.requests.append((self.command, self.path))
                fault = proxy.mischief(self.command, self.path)
                self.close_connection = isinstance(fault, str)
                if fault == "cut before":
                    return
                if fault == "delay":
                    time.sleep(0.3)
                status, reply = fault if isinstance(fault, tuple) else self.forward(body)
                if fault == "cut after":
                    return
                if fault == "garble" and reply and "list-type" not in self.path and status < 300:
                    reply = reply[:-1] + bytes([reply[-1] ^ 1])
                self.send_response(status)
                self.send_header("Content-Length", str(len(reply)))
                self.send_header("Connection", "close" if self.close_connection else "keep-alive")
                self.end_headers()
                self.wfile.write(reply[: len(reply) // 2] if fault == "cut midway" else reply)

            def forward(self, body):
                with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=20)) as server:
                    server.request(self.command, self.path, body if self.command == "PUT" else None, dict(self.headers))
                    answer = server.getresponse()
                    return answer.status, answer.read()

            do_GET = do_PUT = do_DELETE = relay

            def log_message(self, *arguments):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda request, address: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Running:
    """A process whose lines of JSON are gathered."""

    def __init__(self, words, environment):
        self.events = []
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, env=environment)
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            self.events.extend(json.loads(line) for line in lines if line.endswith(b"\n"))

    def all(self, kind):
        return [event for event in list(self.events) if event["event"] == kind]

    def stop(self, kills=True):
        self.process.kill() if kills else self.process.terminate()
        self._reader.join()
        return self.process.wait()


class Setting:
    """A folder to work in, and a store."""

    def __init__(self, folder, store, proxy=None, server=None):
        self.folder, self.store, self.proxy, self.server = folder, store, proxy, server
        self.path = folder / "file.tenure"
        self._started = []
        unwanted = ("AWS_", "LD_PRELOAD")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
        # Also for a folder, so that no mistake can lead to any other server.
        endpoint = proxy.url if proxy else "http://127.0.0.1:1"
        self.environment |= {"AWS_ENDPOINT_URL": endpoint, "no_proxy": "*"}
        self.environment |= {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": SECRET}

    def run(self, *words, status=0, **variables):
        command = [os.environ["TENURE_COMMAND"], *words]
        done = subprocess.run(command, capture_output=True, text=True, env=self.environment | variables, check=False)
        assert status in (None, done.returncode), done.stderr
        assert SECRET not in done.stdout + done.stderr
        return done

    def start(self, *words):
        self._started.append(Running([os.environ["TENURE_COMMAND"], *words, "--json"], self.environment))
        return self._started[-1]

    def start_program(self, words):
        self._started.append(Running(words, None))
        return self._started[-1]

    def stop_all(self):
        for one in self._started:
            one.stop()
