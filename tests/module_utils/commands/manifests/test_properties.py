"""Random pods and settings: what is written reads as the merge. MANIFESTS_CASES sets the length of a long run."""

import json
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._checkout.json_patch import patch_between
from ansible_collections.podspec.core.plugins.module_utils._checkout.post_renderer import json_patch_for, post_rendered
from ansible_collections.podspec.core.plugins.module_utils._checkout.reverse_patch import without_patch
from tests.support.checkouts import built, files_in, write_files, written
from tests.support.layers import LAYERS, POD_SPECS, merge
from tools.objects import workload

CASES = int(os.environ.get("MANIFESTS_CASES", "60"))
# One build serves this many cases.
BATCH = 10
CASE = st.tuples(st.sampled_from(["Deployment", "CronJob"]), POD_SPECS, LAYERS)
BATCHES = st.lists(CASE, min_size=BATCH, max_size=BATCH)
# Each attempt at shrinking costs a build, so a failure would take minutes to report.
WITHOUT_SHRINKING = (Phase.explicit, Phase.generate)


class Dumper(yaml.SafeDumper):
    """Quotes what kubectl would take for a number, and writes no alias."""

    def ignore_aliases(self, data):
        return True


Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^1e3$"), ["1"])


def as_yaml(manifest, flow, indent, has_comments):
    text = yaml.dump(manifest, Dumper=Dumper, default_flow_style=flow, indent=indent, sort_keys=False, width=70)
    return re.sub(r"(?m)^( *)(.+)$", r"\1# above\n\1\2  # beside", text) if has_comments and flow is False else text


def as_json(manifest, indent):
    return json.dumps(manifest, indent=indent)


def workloads_of(cases):
    return [workload(kind, f"w{number}", "shop", **pod) for number, (kind, pod, _layer) in enumerate(cases)]


@settings(max_examples=CASES)
@given(
    CASE,
    st.tuples(st.sampled_from([False, False, None, True]), st.sampled_from([2, 4]), st.booleans())
    | st.tuples(st.sampled_from([None, 2])),
    st.sampled_from(["\n", "\r\n"]),
)
def test_an_edited_file_reads_as_the_merge(case, style, line_end):
    [manifest], layer = workloads_of([case]), case[2]
    is_json = len(style) == 1
    text = (as_json if is_json else as_yaml)(manifest, *style).replace("\n", line_end)
    with TemporaryDirectory() as folder:
        write_files(Path(folder), {"web.yml": text})
        written(folder, components=[{"all": True, "settings": layer}])
        edited = files_in(Path(folder))["web.yml"].decode()
        assert (json.loads if is_json else yaml.safe_load)(edited) == merge(manifest, layer)
        assert "\n" not in edited.replace(line_end, "")
        assert not written(folder, components=[{"all": True, "settings": layer}]).result["changed"]


@settings(max_examples=CASES // BATCH, phases=WITHOUT_SHRINKING)
@given(BATCHES)
def test_an_overlay_renders_the_merge(kustomize, cases):
    manifests = workloads_of(cases)
    components = [{"name": f"w{number}", "settings": layer} for number, (_kind, _pod, layer) in enumerate(cases)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, {"all.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests})})
        write_files(folder, {"kustomization.yaml": "resources: [all.json]\n"})
        written(folder, components=components)
        expected = {own["name"]: merge(manifest, own["settings"]) for manifest, own in zip(manifests, components)}
        assert built(folder) == expected


@settings(max_examples=5 * CASES)
@given(CASE)
def test_a_post_renderer_is_the_same_after_its_deploy(case):
    [manifest], layer = workloads_of([case]), case[2]
    operations = patch_between(manifest, merge(manifest, layer), (), is_reversible=True).operations
    bare = without_patch(merge(manifest, layer), operations)
    assert patch_between(bare, merge(bare, layer), (), is_reversible=True).operations == operations


@settings(max_examples=CASES // BATCH, phases=WITHOUT_SHRINKING)
@given(BATCHES)
def test_a_post_renderer_gives_the_merge(kustomize, cases):
    manifests, patches, expected = workloads_of(cases), [], []
    for manifest, (_kind, _pod, layer) in zip(manifests, cases):
        expected.append(merged := merge(manifest, layer))
        if operations := patch_between(manifest, merged, (), is_reversible=True).operations:
            patches.append(json_patch_for(manifest, operations, []))
    assert post_rendered(manifests, [{"kustomize": {"patches": patches}}]) == expected
