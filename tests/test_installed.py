"""The collection as users get it, running the manual's own examples outside the checkout."""

import re
import shlex
import subprocess
import sys
import tarfile

import pytest
import yaml

from tests.support.crds import resource
from tests.support.docs import code_blocks, named_block
from tools.binaries import program
from tools.collection import copy_sources
from tools.objects import POOL_KEY, shop_application

pytestmark = pytest.mark.slow


@pytest.fixture
def application(ansible, kube, namespace):
    ansible.environment["ANSIBLE_COLLECTIONS_PATH"] = str(ansible.home / "collections")
    return [kube.create(manifest) for manifest in shop_application(namespace)]


def on_the_pool(kube, application):
    stored = [kube.get(each) for each in application]
    return [
        each["metadata"]["name"]
        for each in stored
        if POOL_KEY in each["spec"]["template"]["spec"].get("nodeSelector", {})
    ]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    sources = copy_sources(tmp_path_factory.mktemp("sources"))
    # What a working checkout holds beside its sources.
    for name in (".venv/lib/x.py", ".build/x", ".ruff_cache/x", "plugins/filter/__pycache__/x.pyc", "old.tar.gz"):
        (sources / name).parent.mkdir(parents=True, exist_ok=True)
        (sources / name).touch()
    return sources


@pytest.mark.usefixtures("operator_kinds")
def test_the_tarball_is_clean_and_runs_the_readme(ansible, kube, namespace, application, sources):
    ansible.command("ansible-galaxy", "collection", "build", sources)
    [tarball] = ansible.home.glob("podspec-core-*.tar.gz")
    with tarfile.open(tarball) as archive:
        names = archive.getnames()
    shipped = {"changelogs", "docs", "examples", "meta", "playbooks", "plugins", "roles", "FILES.json", "MANIFEST.json"}
    assert {name.split("/")[0] for name in names} == shipped | {
        "CHANGELOG.md",
        "CODE_OF_CONDUCT.md",
        "LICENSE",
        "README.md",
        "SECURITY.md",
        "schemas",
    }
    assert not [name for name in names if "__pycache__" in name]

    # `make lint` runs ansible-lint and ansible-test.
    (ansible.home / "importer.cfg").write_text("[galaxy-importer]\nRUN_ANSIBLE_LINT = False\nCHECK_CHANGELOG = True\n")
    environment = {**ansible.environment, "GALAXY_IMPORTER_CONFIG": str(ansible.home / "importer.cfg")}
    importer = [sys.executable, "-m", "galaxy_importer.main", tarball]
    done = subprocess.run(importer, cwd=ansible.home, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line for line in done.stdout.splitlines() if line.startswith(("WARNING", "ERROR"))] == []

    ansible.command("ansible-galaxy", "collection", "install", "--offline", tarball)
    eda = kube.create(resource("EDA", namespace))
    eda_page = "docs/reference/eda-and-galaxy.md"
    examples = "".join([*code_blocks("README.md"), *code_blocks(eda_page)])
    examples = re.sub(r"namespace: \w+", f"namespace: {namespace}", examples)
    tasks = yaml.safe_load(examples)
    printed = ansible.play(tasks).output.replace(f"{namespace}/", "eda/")
    assert " ".join(code_blocks(eda_page, "text")[0].split()) in " ".join(printed.split())
    assert kube.get(eda)["spec"]["ui"]["tolerations"][0]["key"] == POOL_KEY
    assert on_the_pool(kube, application) == ["web"]
    assert "MostAllocated" in (ansible.home / "scheduler.json").read_text()


def test_the_shipped_scenario_runs_from_the_tarball(offline_ansible, programs, sources):
    ansible = offline_ansible
    del ansible.environment["ANSIBLE_COLLECTIONS_PATH"]
    ansible.environment.update(TEST_CLUSTER_BIN_DIR=str(program("etcd").parent), NO_COLOR="1")
    ansible.command("ansible-galaxy", "collection", "build", sources)
    ansible.command("ansible-galaxy", "collection", "install", "--offline", *ansible.home.glob("*.tar.gz"))
    copy, molecule = code_blocks("docs/how-to/molecule.md", "sh")[0].splitlines()
    subprocess.run(copy, shell=True, cwd=ansible.home, env=ansible.environment, check=True)
    run = ansible.command(*molecule.split())
    for step in ("create", "converge", "idempotence", "verify", "destroy"):
        assert f"{step}: Executed: Successful" in run.text, run.output
    assert "Expect it to run on the database pool" in run.text
    assert not list(ansible.home.rglob(".podspec-cluster"))


def test_a_git_url_installs_and_runs_the_guide(ansible, kube, namespace, application, sources):
    ansible.command("ansible-galaxy", "collection", "install", "--offline", f"git+file://{sources}")
    settings = yaml.safe_load(named_block("docs/reference/workloads.md", "settings.yml"))
    (ansible.home / "settings.yml").write_text(yaml.safe_dump({**settings, "workloads_namespace": namespace}))
    moved = []
    for line in code_blocks("docs/reference/workloads.md", "sh")[0].splitlines():
        assert ansible.command(*shlex.split(line)).changed
        moved.append(on_the_pool(kube, application))
    assert moved == [[], ["api", "db"], []]
