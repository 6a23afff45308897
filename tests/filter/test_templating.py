"""The filters through the real ansible-playbook, where values are lazy, tagged, vaulted or unsafe."""

import json
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.matrix

CASES = [case for group in yaml.safe_load((Path(__file__).parent / "cases.yml").read_text()).values() for case in group]


def unsafe_if_braced(value):
    if isinstance(value, dict):
        return {key: unsafe_if_braced(item) for key, item in value.items()}
    return {"__ansible_unsafe": value} if isinstance(value, str) and "{{" in value else value


def test_cases(offline_ansible):
    inputs = offline_ansible.home / "inputs.json"
    inputs.write_text(json.dumps({f"in{i}": unsafe_if_braced(case["vars"]) for i, case in enumerate(CASES)}))
    tasks = [
        {
            "name": case["name"],
            "set_fact": {f"got{i}": f"{{{{ {{'value': {case['expr']}}} }}}}"},
            "vars": {name: f"{{{{ in{i}.{name} }}}}" for name in case["vars"]},
            "register": f"task{i}",
            "ignore_errors": True,
        }
        for i, case in enumerate(CASES)
    ]
    outcomes = ", ".join(f"got{i} | default({{'error': task{i}.msg | default('')}})" for i in range(len(CASES)))
    run = offline_ansible.play(tasks, f"--extra-vars=@{inputs}", keep=f"[{outcomes}]")
    for case, outcome in zip(CASES, run.kept):
        if "want" in case:
            assert outcome == {"value": case["want"]}, case["name"]
        else:
            assert all(word.lower() in outcome["error"].lower() for word in case["error"]), case["name"]
    assert len(run.kept) == len(CASES)
    assert "DEPRECATION" not in run.output


PLAY = """
- hosts: localhost
  gather_facts: false
  vars:
    pod: {containers: [{name: app, image: app}]}
    vaulted: VAULTED
    escaped: 'note: "\\x7b\\x7b 7*7 \\x7d\\x7d"'
    day: 2024-01-31
    holes: {a: b, gone: "{{ omit }}"}
    broken: {a: "{{ nowhere }}"}
  tasks:
    - set_fact:
        vault: "{{ {'PASSWORD': vaulted} | podspec.core.env }}"
        braces: "{{ escaped | podspec.core.env }}"
        omitted: "{{ holes | podspec.core.node_selector(omit, missing | default(omit)) }}"
        omitted_entry: "{{ ['a:NoSchedule', omit] | podspec.core.tolerations }}"
        date: "{{ {'day': day} | podspec.core.node_selector }}"
        mapped: "{{ [pod, pod] | map('podspec.core.merge', {'node_selector': 'a=010'}) | list }}"
        doubtful: "{{ {'limits': {'memory': '512m'}} | podspec.core.resources }}"
    - set_fact: {again: "{{ braces }}"}
    - set_fact: {never: "{{ {} | podspec.core.node_selector(nowhere) }}"}
      register: undefined_argument
      ignore_errors: true
    - set_fact: {never: "{{ {} | podspec.core.node_selector(broken) }}"}
      register: undefined_inside
      ignore_errors: true
    - assert:
        that:
          - vault.env[0].value == 'hunter2'
          - again.env[0].value == '{' ~ '{ 7*7 }' ~ '}'
          - "omitted == {'a': 'b'}"
          - omitted_entry | length == 1
          - date.day == '2024-01-31'
          - mapped[1].nodeSelector.a == '010'
          - "'nowhere' in undefined_argument.msg and 'nowhere' in undefined_inside.msg"
"""


def test_ansibles_special_values(offline_ansible):
    (offline_ansible.home / "password").write_text("a throwaway password")
    vault = offline_ansible.command("ansible-vault", "encrypt_string", "--vault-password-file=password", "hunter2")
    (offline_ansible.home / "play.yml").write_text(
        PLAY.replace("VAULTED", vault.output[vault.output.index("!vault") :])
    )
    run = offline_ansible.command("ansible-playbook", "--vault-password-file=password", "play.yml")
    assert "did you mean 512Mi" in run.text
    assert "DEPRECATION" not in run.output
