---
minor_changes:
  - A container's ``config`` or ``envConfig`` block, as Juju spells it, is refused with a pointer to ``env``.
  - The preflight stops with the new finding ``operator_crash`` if the installed eda-server-operator is a version up to 1.0.2,
    which crashes on any node selector or toleration. Where the operator only may be such a version, a warning says so.
  - An EDA or a Galaxy with ``idle_deployment`` draws a warning that its operator will not act.
  - A warning names each file in AWX's ``conf.d`` that overrules the job pod override.
bugfixes:
  - The parts and fields of AWX, EDA and Galaxy follow the installed CRD and the resource's workloads. On EDA 1.0.2,
    ``scheduler`` and ``redis`` are set, ``event_stream`` is not, ``worker`` is honoured, and an undo draws no false warning.
  - A triple-quoted job pod override that is indented as ordinary YAML keeps its content.
  - The example molecule scenario finds the project's roles.
