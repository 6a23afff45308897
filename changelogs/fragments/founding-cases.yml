---
minor_changes:
  - A container's ``config`` or ``envConfig`` block, as Juju spells it, is refused with a pointer to ``env``.
