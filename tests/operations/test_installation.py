"""`uv run` has to work on whichever Python it picks, without a compiler."""

import tomllib
from pathlib import Path

import pytest
import yaml
from fastapi.responses import PlainTextResponse
from fastapi.testclient import TestClient
from packaging import tags
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = [minor for minor in range(8, 30) if f"3.{minor}.9" in SpecifierSet(PROJECT["requires-python"])]
MACHINES = {
    **{
        ("linux", "Linux", cpu): [f"manylinux_2_{minor}_{cpu}" for minor in range(5, 35)]
        + [f"manylinux{year}_{cpu}" for year in (1, 2014)]
        for cpu in ("x86_64", "aarch64")
    },
    ("darwin", "Darwin", "arm64"): list(tags.mac_platforms((15, 0), "arm64")),
    ("win32", "Windows", "AMD64"): ["win_amd64"],
}


def installed(packages, environment):
    """The locked packages that `uv run` installs there."""
    [project] = [package for package in packages if package["name"] == "pickwell"]
    needs, found = [*project["dependencies"], *project["dev-dependencies"]["dev"]], {}
    for need in needs:
        if "marker" in need and not Marker(need["marker"]).evaluate(environment):
            continue
        [package] = [
            p for p in packages if p["name"] == need["name"] and need.get("version") in (None, p["version"])
        ]
        for extra in need.get("extra", ()):
            needs += package["optional-dependencies"][extra]
        if package["name"] not in found:
            found[package["name"]] = package
            needs += package.get("dependencies", ())
    return found.values()


def test_every_allowed_python_has_a_wheel_of_every_package():
    packages = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    lacking = set()
    for minor in PYTHONS:
        for (platform, system, cpu), platforms in MACHINES.items():
            environment = {
                "python_full_version": f"3.{minor}.9",
                "python_version": f"3.{minor}",
                "sys_platform": platform,
                "platform_system": system,
                "platform_machine": cpu,
                "os_name": "nt" if platform == "win32" else "posix",
            }
            usable = {
                *tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms),
                *tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
            }
            for package in installed(packages, environment):
                names = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", ()))
                if not any(parse_wheel_filename(name)[3] & usable for name in names):
                    lacking.add((minor, system, cpu, package["name"]))
    assert sorted(lacking) == []


@pytest.mark.parametrize("name", ["fastapi", "llvmlite", "numba", "uvicorn"])
def test_libraries_whose_internals_are_used_are_capped(name):
    [needed] = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == name]
    assert "0.999" not in needed.specifier


def test_compose_passes_the_env_file_on():
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["pickwell"]
    assert service["env_file"] == ".env"


def test_behind_compose_a_visitor_is_told_from_the_proxy_and_cannot_name_another_address():
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["pickwell"]
    assert all(port.startswith("127.0.0.1:") for port in service["ports"])
    trusted = service["environment"]["FORWARDED_ALLOW_IPS"].partition(":-")[2].removesuffix("}")

    async def app(scope, receive, send):
        await PlainTextResponse(scope["client"][0])(scope, receive, send)

    through_gateway = TestClient(ProxyHeadersMiddleware(app, trusted), client=("172.18.0.1", 1))
    reply = through_gateway.get("/", headers={"X-Forwarded-For": "198.51.100.1, 203.0.113.9"})
    assert reply.text == "203.0.113.9"
