"""Installs the last commit outside the checkout in three ways, and serves from each."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from harness.server import Server
from pickwell.evaluation.report import print_table

CHECKOUT = Path(__file__).parents[1]


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def install(folder, requirement):
    run("uv", "venv", "--quiet", folder / "venv")
    run("uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", folder / "venv", requirement)


def from_wheel(folder, source):
    run("uv", "build", "--quiet", "--out-dir", folder / "dist", source)
    install(folder, next((folder / "dist").glob("*.whl")))


def from_git(folder, source):
    install(folder, f"git+{source.as_uri()}")


def as_in_dockerfile(folder, source):
    """Its `uv sync` lines, on the files that .dockerignore lets in."""
    kept = re.findall(r"^!(.+)", (source / ".dockerignore").read_text(), re.MULTILINE)
    steps = re.findall(
        r"^(?:COPY (?!--from)(.+) \S+|RUN (uv sync.+))$", (source / "Dockerfile").read_text(), re.MULTILINE
    )
    variables = os.environ | {"UV_PROJECT_ENVIRONMENT": str(folder / "venv"), "UV_COMPILE_BYTECODE": "1"}
    with tempfile.TemporaryDirectory() as build:
        for copied, command in steps:
            if copied:
                run("cp", "-r", *(kept if copied == "." else copied.split()), build, cwd=source)
            else:
                run(*command.split(), "--quiet", cwd=build, env=variables)


def serve(folder):
    start = time.perf_counter()
    with (
        Server(folder / "data", command=[folder / "venv" / "bin" / "pickwell"]) as server,
        httpx.Client(base_url=server.url) as client,
    ):
        seconds = time.perf_counter() - start
        assets = re.findall(r'"(/static/[^"]+)"', client.get("/").raise_for_status().text)
        assert assets
        for address in (*assets, "/admin/login"):
            client.get(address).raise_for_status()
        assert client.post("/recommend/values", json={}).raise_for_status().json()["attributes"]["cpu"]
        return f"{seconds:.1f}", f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f}"


def main():
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        run("git", "clone", "--quiet", CHECKOUT, source)
        for name, way in {
            "Wheel": from_wheel,
            "Git URL": from_git,
            "Dockerfile's steps": as_in_dockerfile,
        }.items():
            folder = Path(scratch, way.__name__)
            way(folder, source)
            rows.append([name, *serve(folder), *serve(folder)])
    print_table(
        "Each served the page and recommendations",
        ["From", "First start, s", "MB", "Next start, s", "MB"],
        rows,
    )


if __name__ == "__main__":
    main()
