"""Runs `kustomize build`, or `kubectl kustomize` where only kubectl is installed."""

from __future__ import annotations

import os
import re
import shutil
import subprocess

from .._errors import PodspecError
from .._redact import HIDDEN, redacted_message

_COMMANDS = {"kustomize": "build", "kubectl": "kustomize"}
# Flux builds like this too. A folder that builds with the restriction gives the same result without it.
_OPTIONS = ("--load-restrictor", "LoadRestrictionsNone")
# A remote base is fetched with git, which may never answer.
_SECONDS_FOR_A_BUILD = 600
_LONGEST_ERROR = 700
# kustomize quotes whole patches, objects and literals in its errors, and any of them may hold a secret.
_QUOTED_INPUT = re.compile(r"(?s)`.*`|\[patch: \".*\"\]|(?<=literal sources )\[.*|map\[.*|\{\".*|(?<=env file ).*")
# kustomize tries each resource as a file and as a folder, and also reports the attempt that could not succeed.
_NOISE = re.compile(
    r"^[Ee]rror: |accumulating (resources|components): |accumulation err='(accumulating resources from '[^']*': "
    r"('[^']*' must resolve to a file|read \S+ is a directory)': )?|': must build at directory: .*"
)
_NEEDS_HELM = "--enable-helm"
_NEEDS_PLUGIN = "external plugins disabled"


class BuildError(PodspecError):
    """kustomize has refused a kustomization. The message is kustomize's own, without the input that it quotes."""

    def __init__(self, output: str) -> None:
        lines = [line for line in output.splitlines() if not line.startswith("# Warning")]
        reason = _QUOTED_INPUT.sub(HIDDEN, _NOISE.sub("", "\n".join(lines)))
        reason = " ".join(redacted_message(reason).split())
        # The cause comes last, after the folders that led to it.
        super().__init__(reason if len(reason) <= _LONGEST_ERROR else f"...{reason[-_LONGEST_ERROR:]}")
        # This is what the build would have to run, and is never allowed to: "Helm", "a plugin" or nothing.
        self.needs = "Helm" if _NEEDS_HELM in output else "a plugin" if _NEEDS_PLUGIN in output else ""


def build(folder: str, temporary_root: str = "") -> str:
    """Return the text that the kustomization in a folder renders, or raise BuildError.

    If the folder is a copy of the user's below `temporary_root`, an error names the user's own paths.
    """
    command = [*_program(), *_OPTIONS, os.path.abspath(folder)]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            timeout=_SECONDS_FOR_A_BUILD,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"it did not finish in {_SECONDS_FOR_A_BUILD} s") from None
    except OSError as error:
        raise PodspecError(f"{command[0]} cannot be run ({error.strerror}); install it again") from None
    if done.returncode:
        raise BuildError(done.stderr.replace(temporary_root, ""))
    return done.stdout


def _program() -> list[str]:
    for name, subcommand in _COMMANDS.items():
        if path := shutil.which(name):
            return [path, subcommand]
    raise PodspecError(
        "rendering needs kustomize or kubectl, and neither is on the PATH of the task's host; install one of them"
    )
