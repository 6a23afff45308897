"""The checkers run in another environment than ansible-test's own, so prove that they still find faults."""

from tools.collection import installed_copy, lint_changelog, sanity

FAULTS = {
    "import": ("plugins/module_utils/_faulty.py", "import yaml\n"),
    "pep8": ("plugins/module_utils/_untidy.py", "x=1\n"),
    "pylint": ("plugins/module_utils/_loud.py", "print(1)\n"),
    "validate-modules": ("plugins/modules/undocumented.py", ""),
    "yamllint": ("meta/twice.yml", "a: 1\na: 2\n"),
}


def test_each_checker_finds_its_fault():
    with installed_copy() as copy:
        for path, text in FAULTS.values():
            (copy / path).write_text(text)
        passed, report = sanity(copy, *(f"--test={name}" for name in FAULTS), *(path for path, _ in FAULTS.values()))
        with (copy / "CHANGELOG.md").open("a") as changelog:
            changelog.write("Typed here.\n")
        assert lint_changelog(copy) == (False, "CHANGELOG.md is stale; run `antsibull-changelog generate`\n")
    assert not passed
    for name, (path, _) in FAULTS.items():
        assert f"ERROR: {path}:" in report.partition(f'Running sanity test "{name}"')[2].partition("Running")[0]
