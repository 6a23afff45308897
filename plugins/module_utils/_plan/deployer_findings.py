"""Judges what an object will be after its deployer's next write."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.concurrency import all_at_once
from .._cluster.errors import ApiError
from .._deployers.declared import declared_by
from .._deployers.deployer import Deployer
from .._deployers.next_write import after_next_write, takes_fields_from_others, with_fields_from
from .._errors import PodspecError, no_warning
from .._findings.breaks_deploy import BREAKS_DEPLOY
from .._findings.finding import Finding
from .._findings.lasts_until_deploy import LASTS_UNTIL_DEPLOY
from .._findings.not_judged import NOT_JUDGED
from .._findings.placement import Verdict
from .._findings.will_revert import WILL_REVERT
from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .._predict.comparison import fields_text, unmet_changes
from .._schema.changes import Change
from .._wording import sentences
from .consequences import consequences_of
from .dry_run import dry_run
from .edit import Edit

_DRY_RUN_REFUSAL = "the cluster would refuse the change: "


class Forecast(NamedTuple):
    """An object after its deployer's next write."""

    deployer: Deployer
    manifest: Manifest
    # The run's settings that the object would then lack.
    lost: Sequence[Change]
    # The deployer sees that the settings differ from its manifest.
    is_noticed: bool = False
    # Why the API server would refuse the deployer's write, if it would.
    refusal: str = ""
    may_be_incomplete: bool = False


def deployer_findings(access: ClusterAccess, edits: Sequence[Edit], node_pools: Sequence[Any]) -> list[list[Finding]]:
    """Return the findings for each edit, even one that writes nothing, since its settings are in the same danger."""
    quiet = access._replace(warn=no_warning)
    forecasts = all_at_once(lambda edit: forecast_of(quiet, edit), edits)
    stranded = _why_stranded(quiet, edits, forecasts, node_pools)
    return [
        list(_findings(forecast, stranded.get(index, ""))) if forecast else []
        for index, forecast in enumerate(forecasts)
    ]


def forecast_of(access: ClusterAccess, edit: Edit) -> Forecast | None:
    """Return what the deployer's next write makes of a patched object, or None if there is no such write to judge."""
    deployer, live, source = edit.deployer, edit.live, edit.source
    if not (deployer and live and edit.asked and edit.setting_changes):
        return None
    declared = declared_by(deployer, live, edit.asked.original, access.reader)
    written = after_next_write(deployer, declared, edit.asked.original, edit.result)
    # A setting that admission has replaced is not the deployer's doing.
    settings = [change for change in edit.setting_changes if not change.is_bookkeeping]
    overridden = unmet_changes(settings, source.get(edit.result), source.shape)
    settings = [change for change in settings if change not in overridden]
    manifest = source.put(edit.result, source.get(written))
    lost = unmet_changes(settings, source.get(manifest), source.shape)
    forecast = Forecast(deployer, manifest, lost, may_be_incomplete=declared.may_be_incomplete)
    if manifest == edit.result:
        return forecast
    watched = with_fields_from(edit.result, manifest, deployer.unwatched)
    forecast = forecast._replace(is_noticed=bool(unmet_changes(lost, source.get(watched), source.shape)))
    is_unforced = declared.is_server_side and not deployer.forces
    if lost and is_unforced and takes_fields_from_others(declared.patch, edit.result):
        return forecast._replace(refusal=f"a conflict over {fields_text(lost)}, unless it is forced")
    try:
        return forecast._replace(manifest=dry_run(access, live, manifest).stored)
    except ApiError:
        raise
    except PodspecError as error:
        return forecast._replace(refusal=str(error).removeprefix(_DRY_RUN_REFUSAL))


def _why_stranded(
    access: ClusterAccess, edits: Sequence[Edit], forecasts: Sequence[Forecast | None], node_pools: Sequence[Any]
) -> dict[int, str]:
    """Return why the pods would fit no node after the deployer's write, by the position of their edit."""
    workloads = [
        (index, consequence.candidate.manifest)
        for index, (edit, forecast) in enumerate(zip(edits, forecasts))
        if forecast and forecast.lost and not forecast.refusal
        for consequence in consequences_of([edit._replace(result=forecast.manifest)], no_warning, True)
        if is_workload(consequence.candidate.manifest)
    ]
    if not workloads:
        return {}
    from .._predict.predict import judge  # Most runs change nothing, and need not load the predictor.

    judgements = judge([manifest for _index, manifest in workloads], access.reader, no_warning, node_pools=node_pools)
    return {
        index: judged.prediction.message.partition(" To fix: ")[0]
        for (index, _manifest), judged in zip(workloads, judgements)
        if judged.prediction.verdict is Verdict.UNSCHEDULABLE
    }


def _findings(forecast: Forecast, why_stranded: str) -> Iterator[Finding]:
    deployer, fields = forecast.deployer, fields_text(forecast.lost)
    next_write, fix = f"The next {deployer.next_write} of {deployer}", f"To fix: {deployer.fix}"
    if forecast.refusal:
        yield BREAKS_DEPLOY.finding(sentences(f"{next_write} would be refused: {forecast.refusal}", fix))
        return
    reverts_by_itself = deployer.runs_by_itself and forecast.is_noticed
    if why_stranded:
        harm = f"{next_write} would take back {fields} and leave the rest, and its pods would then fit no node"
        yield BREAKS_DEPLOY.finding(sentences(harm, why_stranded, fix))
    if reverts_by_itself:
        yield WILL_REVERT.finding(
            sentences(f"{deployer} would take back {fields} by itself: {deployer.runs_by_itself}", fix)
        )
    elif forecast.lost and not why_stranded:
        yield LASTS_UNTIL_DEPLOY.finding(sentences(f"{next_write} takes back {fields}", fix))
    if forecast.may_be_incomplete:
        problem = (
            f"The manifests of {deployer} could not be read, so its next {deployer.next_write} is known only in part"
        )
        yield NOT_JUDGED.finding(
            sentences(problem, "To fix: grant list and get on the secrets in which Helm keeps them")
        )
