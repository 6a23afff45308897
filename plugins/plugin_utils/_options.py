"""Checks a task's options, and the names of the variables that stand for them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._errors import PodspecError
from ..module_utils._wording import suggestion


def validated(spec: dict[str, Any], options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the options with the types and defaults of an argument spec."""
    for name in options:
        if name not in spec:
            raise PodspecError(f"{prefix}{name} is not an option; {suggestion(name, spec)}")
    # Raw values skip Ansible's check, which would copy them.
    raw = {name: value for name, value in options.items() if spec[name].get("type") == "raw"}
    typed = {name: value for name, value in options.items() if name not in raw and value is not None}
    result = ArgumentSpecValidator(spec).validate(typed)
    if result.error_messages:
        raise PodspecError("\n".join(result.error_messages))
    return {**result.validated_parameters, **raw}


def refuse_slips(other_variables: Iterable[str], unset_options: Collection[str]) -> None:
    """Raise if a variable that is no option is one slip away from an option that is not set."""
    problems = [
        f"{variable} is not an option; did you mean {option}? If {variable} is a variable of your own, rename it "
        f"or set {option} too"
        for variable in sorted(other_variables)
        for option in unset_options
        if _is_one_slip_apart(variable, option)
    ]
    if problems:
        raise PodspecError("\n".join(problems))


def _is_one_slip_apart(typed: str, meant: str) -> bool:
    """Return whether one letter is wrong, missing or extra, or two neighbours are swapped."""
    while typed and typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    is_swapped = typed[:2] == meant[:2][::-1] and typed[2:] == meant[2:]
    return typed[1:] == meant[1:] or typed == meant[1:] or typed[1:] == meant or is_swapped
