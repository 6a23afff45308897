"""placement_info and settings_info in this process."""

import json

from ansible_collections.podspec.core.plugins.module_utils._commands.placement_info import command, request
from ansible_collections.podspec.core.plugins.module_utils._commands.report_file import ReportFile
from ansible_collections.podspec.core.plugins.module_utils._commands.settings_info import command as audit
from ansible_collections.podspec.core.plugins.module_utils._report.result_document import OPENING_LINES, OWN_TABLES
from tests.support.host import Host


def _run(function, spec, kubeconfig, options):
    host = Host(kubeconfig)
    host.context = options.pop("context", None)
    defaults = {name: option.get("default") for name, option in spec.items()}
    result = function(host, {**defaults, **options}, "")
    if report := ReportFile.read(options.get("report"), "report"):
        report.finish(host, "Placement", result, host.warnings)
        del result[OWN_TABLES], result[OPENING_LINES]
    return {**json.loads(json.dumps(result)), "warnings": host.warnings}


def asked(kubeconfig=None, **options):
    return _run(command.ask, request.OPTIONS, kubeconfig, options)


def audited(kubeconfig, **options):
    return _run(audit.audit, audit.OPTIONS, kubeconfig, options)


def by_name(result):
    return {row["name"]: row for row in result["workloads"]}


def codes(result):
    return {row["name"]: [each["code"] for each in row["findings"]] for row in result["workloads"]}


def saved(path, *objects):
    path.write_text(json.dumps({"kind": "List", "items": objects}))
    return str(path)
