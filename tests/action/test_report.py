"""The option `report`, through ansible-playbook."""

import json

from tools.objects import workload


def test_the_report_follows_the_task_and_never_shows_an_earlier_run(ansible, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    settings = {"node_selector": "pool=shared", "env": {"PASSWORD": "hunter2"}}
    options = {"namespace": namespace, "components": [{"name": "web", "settings": settings}]}
    variables = {f"workloads_{name}": value for name, value in {**options, "report": "plan.md"}.items()}
    ansible.command("ansible-playbook", "podspec.core.workloads", "--check", "-e", json.dumps(variables))
    plan = (ansible.home / "plan.md").read_text()
    assert "1 object: 1 would change." in plan.splitlines()[0]
    assert "+spec.nodeSelector" in plan
    assert "hunter2" not in plan

    def attempt(register, **changes):
        return {"podspec.core.apply": {**options, **changes}, "ignore_errors": True, "register": register}

    tasks = [
        attempt("typo", report="plan.md", preflite="warn"),
        attempt("no_folder", report="nowhere/plan.html"),
        attempt("no_format", report="plan.txt"),
    ]
    no_folder, no_format = ansible.play(tasks, keep="[no_folder.msg, no_format.msg]").kept
    assert "did you mean preflight?" in (ansible.home / "plan.md").read_text()
    assert "report: nowhere/plan.html cannot be written" in no_folder
    assert "give a path that ends in .html or .md" in no_format
    assert kube.get(web)["metadata"]["generation"] == 1
