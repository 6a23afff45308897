"""What the controller asks of a workspace, and what the workspace's programs report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._objects.reference import Manifest, ObjectRef
from .._report.rows import Row
from .settings import ReleaseSettings


class Request(NamedTuple):
    """What one run of Helm is to do."""

    settings: ReleaseSettings
    name: str
    namespace: str
    # This is the user's own post-renderer.
    post_renderer: str | None = None
    force: bool = False
    # The user has set `reset_values`, and so means to drop the values that the run does not give.
    may_drop_values: bool = False
    check_mode: bool = False
    # Such a run stops after its rehearsal, and reports the rendered workloads.
    only_rehearses: bool = False
    # No upgrade starts once this process is gone.
    playbook_pid: int | None = None


class HelmProgram(NamedTuple):
    """The real Helm on the host."""

    path: str
    version: tuple[int, int]


class HelmCommand(NamedTuple):
    """The install or upgrade for which Helm is about to call the post-renderer."""

    arguments: Sequence[str]
    writes: bool


class HelmDiff(NamedTuple):
    """What the user's helm-diff plugin has said."""

    has_failed: bool
    sees_changes: bool


class Rendered(NamedTuple):
    """What the post-renderer has made of the chart. The rows compare each workload with the bare chart."""

    rows: Sequence[Row] = ()
    manifests: Sequence[Manifest] = ()
    test_hooks: Sequence[ObjectRef] = ()
    warnings: Sequence[str] = ()
    error: str = ""


class Crds(NamedTuple):
    """The CRDs that the post-renderer has needed to find the custom resources' pods."""

    manifests: Sequence[Manifest] = ()


class Comparison(NamedTuple):
    """How the rehearsal differs from the deployed release. There are rows only for the workloads in both."""

    differs: bool
    rows: Sequence[Row] = ()
    warnings: Sequence[str] = ()
    # Why the upgrade must not be made, if it must not.
    refusal: str = ""


class Outcome(NamedTuple):
    """All that a workspace has seen. There is no comparison after a removal, or if the rehearsal was not reached."""

    rendered: Rendered
    comparison: Comparison | None

    @property
    def changes_release(self) -> bool:
        """Whether the rehearsal calls for an install or an upgrade."""
        return self.comparison is not None and self.comparison.differs and not self.comparison.refusal

    @property
    def warnings(self) -> list[str]:
        """The warnings of the post-renderer, and then those of the comparison."""
        return [*self.rendered.warnings, *(self.comparison.warnings if self.comparison else ())]
