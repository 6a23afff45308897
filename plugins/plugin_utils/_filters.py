"""Turns a function on plain data into an Ansible filter."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.utils.display import Display
from jinja2 import pass_context

from ..module_utils._errors import PodspecError
from ..module_utils._terminal import printable
from ._values import FilterError, as_literal, to_plain


def warn(message: str) -> None:
    """Show a warning in Ansible's output, under the collection's name."""
    Display().warning(f"podspec.core: {printable(message)}")


def plain_filter(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a filter that calls the function with plain data, and whose result Ansible never templates."""

    @pass_context
    def run(context: Any, *arguments: Any, **options: Any) -> Any:
        if hasattr(context, "unsafe"):
            # ansible-core 2.15 passes a result through text, which loses the "unsafe" mark on its strings.
            context.unsafe = True
        try:
            omit = context.resolve("omit")
            plain_options = to_plain(options, omit)
            plain_arguments = [to_plain(argument, omit) for argument in arguments]
            return as_literal(function(*plain_arguments, **plain_options))
        except PodspecError as error:
            # Only our errors are caught. Ansible must see its own, such as an undefined variable, as they are.
            raise FilterError(f"podspec.core.{function.__name__}: {printable(str(error))}") from None

    return run
