---
minor_changes:
  - Wherever a layer takes a request or a limit, it also takes a rule with ``default``, ``scale``, ``at_least`` and
    ``at_most``, which applies to the value beneath the layer. A second run changes nothing.
  - explain filter - the row of an amount that a rule gave has ``arithmetic``.
