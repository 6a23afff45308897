"""Makes an Ansible filter of a function on plain data."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.utils.display import Display
from jinja2 import pass_context

from ..module_utils._errors import PodspecError
from ._values import FilterError, as_literal, to_plain


def warn(message: str) -> None:
    Display().warning(f"podspec.core: {message}")


def plain_filter(function: Callable[..., Any]) -> Callable[..., Any]:
    @pass_context
    def run(context: Any, *arguments: Any, **options: Any) -> Any:
        if hasattr(context, "unsafe"):
            context.unsafe = True  # Core 2.15 passes a result through text, which loses the mark on its strings.
        # Ansible's own errors, such as an undefined variable, must pass through untouched.
        try:
            omit = context.resolve("omit")
            plain_options = to_plain(options, omit)
            return as_literal(function(*(to_plain(argument, omit) for argument in arguments), **plain_options))
        except PodspecError as error:
            raise FilterError(f"podspec.core.{function.__name__}: {error}") from None

    return run
