"""Real servers for tests: in a thread, or in a process that can be killed."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx

from tests.pictures import png
from texturefind.api.server import prepared_server
from texturefind.settings import Settings

QUICK = ["car2d_kl", "lbp_rgb"]
"""Descriptors for tests that are not about descriptors."""


class Api(httpx.Client):
    """An httpx client, with short forms for the requests that most tests make."""

    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=120, trust_env=False, **options)
        self.url = url

    def create(self, name, descriptors=QUICK):
        self.post("/collections", json={"name": name, "descriptors": descriptors}).raise_for_status()
        return name

    def send_files(self, path, *files, **fields):
        data = {
            name: json.dumps(value) if isinstance(value, dict) else value for name, value in fields.items()
        }
        return self.post(path, files=[("file", ("upload.bin", file)) for file in files], data=data)

    def upload(self, collection, file, material, **fields):
        return self.send_files(f"/collections/{collection}/images", file, material=material, **fields)

    def add(self, collection, file, material, **fields):
        return self.upload(collection, file, material, **fields).raise_for_status().json()

    def fill(self, collection, count):
        """Add materials m0, m1, …, each shown by `png(number)`."""
        return [self.add(collection, png(number), f"m{number}") for number in range(count)]

    def search(self, collection, *files, **fields):
        return self.send_files(f"/collections/{collection}/search", *files, **fields)

    def ranked(self, collection, *files, **fields):
        reply = self.search(collection, *files, **fields).raise_for_status()
        return [result["material"] for result in reply.json()["results"]]

    def read(self, path, **params):
        return self.get(path, params=params).raise_for_status().json()

    def items(self, path, **params):
        page = self.read(path, **params)
        return page["items"] + (self.items(path, **params | {"cursor": page["next"]}) if page["next"] else [])

    def start_import(self, collection, archive):
        return self.send_files(f"/collections/{collection}/imports", archive)

    def finish(self, job):
        def ended():
            now = self.read(f"/jobs/{job['id']}")
            return now["state"] not in ("queued", "running") and now

        return eventually(ended)

    def import_all(self, collection, archive):
        return self.finish(self.start_import(collection, archive).raise_for_status().json())


def refusal(reply):
    """The status and code of an error, which must have a detail too."""
    assert set(reply.json()) == {"code", "detail"}
    assert reply.json()["detail"]
    return reply.status_code, reply.json()["code"]


def eventually(check, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def serving(**settings):
    """Run a server in a thread. Gives an `Api`, with the server's `settings` and `catalogue`."""
    settings = Settings(**{"port": 0, "descriptors": QUICK, "threads": 2} | settings)
    with prepared_server(settings) as (server, listener):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            with Api(url) as api:
                api.settings, api.catalogue = settings, server.config.app.state.catalogue
                yield api
        finally:
            server.should_exit = True
            thread.join()


OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (
    os.geteuid() == 0
)
"""Before a command, this makes read-only files read-only for root too."""


def run_command(*arguments, **settings):
    """Run `texturefind`, and give its exit status and all that it printed."""
    command = [*OBEYING_PERMISSIONS, sys.executable, "-m", "texturefind.cli", *arguments]
    run = subprocess.run(command, env=environment(**settings), capture_output=True, text=True)
    assert "Traceback" not in run.stderr, run.stderr
    return run.returncode, run.stdout + run.stderr


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_own_setting(variable):
    """A developer's own settings must not point a test or a benchmark at real data."""
    harmless = variable.endswith(("_MODEL_DIR", "_CACHE_DIR")) or "_TEST_" in variable
    return variable.startswith("TEXTUREFIND_") and not harmless


def environment(**settings):
    settings = {"descriptors": ",".join(QUICK), "threads": 2} | settings
    inherited = {name: value for name, value in os.environ.items() if not is_own_setting(name)}
    return inherited | {f"TEXTUREFIND_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def spawned(
    *arguments, launcher=(sys.executable, "-m", "texturefind.cli"), output=None, cwd=None, **settings
):
    """Run the command in a process, which is killed at the end if it still runs."""
    with subprocess.Popen(
        [*launcher, *arguments], env=environment(**settings), stdout=output, stderr=output, cwd=cwd
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving_process(port=0, **options):
    """Run `texturefind serve`. Gives an `Api`, with the server's `process`."""
    port = port or free_port()
    with spawned("serve", port=port, **options) as process, Api(f"http://127.0.0.1:{port}") as api:
        await_health(api, lambda: process.poll() is None)
        api.process = process
        yield api


def await_health(api, is_alive):
    def is_up():
        assert is_alive(), "the server ended"
        try:
            return api.get("/healthz").is_success
        except httpx.TransportError:
            return False

    eventually(is_up, seconds=600)


def unlinked(reply):
    """A search's JSON without its thumbnails' addresses, which name the server."""
    ranking = reply.json()
    return ranking | {"results": [each | {"thumbnail_url": ""} for each in ranking["results"]]}
