"""The command that adds the models extra, for each way of installing."""

import json
from importlib.metadata import PathDistribution

import pytest

from pairloom.data.models.installing import CPU_INDEX, command_for

METADATA = """Name: pairloom
Requires-Dist: numpy>=2
Requires-Dist: torch>=2.6; extra == 'models'
Requires-Dist: ruff; extra == 'test'
"""
GIT = {"url": "https://example.org/p.git", "vcs_info": {"vcs": "git", "requested_revision": "abc"}}
FROM_GIT = "'pairloom[models] @ git+https://example.org/p.git@abc'"


@pytest.fixture
def command(tmp_path):
    def command(installer, origin, platform="darwin"):
        files = {
            "METADATA": METADATA,
            "INSTALLER": installer,
            "direct_url.json": json.dumps(origin),
        }
        for name, content in files.items():
            (tmp_path / name).write_text(content)
        return command_for(PathDistribution(tmp_path), tmp_path, "/my env/python", platform)

    return command


def test_the_command_reaches_the_environment_that_is_running(command, tmp_path):
    checkout = {"url": tmp_path.as_uri(), "dir_info": {"editable": True}}
    wanted = f"-e '{tmp_path}[models]'"
    assert command("uv", checkout) == f"uv pip install --python '/my env/python' {wanted}"
    assert command("pip\n", checkout) == f"'/my env/python' -m pip install {wanted}"
    assert command("pip", GIT) == f"'/my env/python' -m pip install {FROM_GIT}"
    (tmp_path / "uv-receipt.toml").touch()
    assert command("uv", GIT) == f"uv tool install {FROM_GIT}"


def test_without_its_source_the_package_is_not_asked_for_by_name(command, tmp_path):
    for origin in ({}, {"url": (tmp_path / "deleted.whl").as_uri()}):
        assert command("pip", origin).endswith("pip install 'torch>=2.6'")


def test_linux_gets_the_cpu_build(command):
    assert command("pip", GIT, "linux").endswith(f"--extra-index-url {CPU_INDEX}")
    assert "--torch-backend cpu || uv pip install" in command("uv", GIT, "linux")


def test_both_of_windows_shells_take_the_command(command):
    quoted = FROM_GIT.replace("'", '"')
    assert command("uv", GIT, "win32") == f'uv pip install --python "/my env/python" {quoted}'
    assert command("pip", {}, "win32") == 'cmd /c call "/my env/python" -m pip install "torch>=2.6"'
