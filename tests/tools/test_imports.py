import pytest

from tools.imports import faults

HELPERS = "ansible_collections.kubernetes.core.plugins.module_utils"


@pytest.mark.parametrize(
    ("file", "source", "fault"),
    [
        ("module_utils/_merge/a.py", "from .._schema.shapes import A\nfrom .b import c\nimport json", None),
        ("module_utils/_text.py", "from ._errors import A", None),
        ("modules/a.py", "from ..module_utils._helm.b import c", None),
        ("module_utils/_cluster/connection.py", f"from {HELPERS}.b import c", None),
        ("module_utils/_schema/a.py", "from .._merge.b import c", "_schema may not import _merge"),
        ("module_utils/_schema/deep/a.py", "def f():\n    from ... import _merge", "a.py:2: _schema may not"),
        ("module_utils/_helm/a.py", "from .._scheduler.b import c", "_helm may not import _scheduler"),
        ("module_utils/_helm/a.py", "import ansible_collections.podspec.core.plugins.filter.b", "import filter"),
        ("module_utils/_helm/a.py", "from .._new.b import c", "_helm may not import _new"),
        ("module_utils/_new/a.py", "", "_new has no place"),
        ("action/a.py", f"from {HELPERS} import b", "only module_utils/_cluster/connection.py"),
        ("filter/a.py", "from ansible.utils import unsafe_proxy", "only plugin_utils/_values.py"),
        ("filter/a.py", "from ansible.errors import AnsibleError, AnsibleFilterError", "only plugin_utils/_values.py"),
    ],
)
def test_imports_point_one_way(tmp_path, file, source, fault):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(source)
    assert [fault in message for message in faults(tmp_path)] == ([True] if fault else [])
