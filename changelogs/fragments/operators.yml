---
minor_changes:
  - An unknown key at the top of a layer is answered with a pointer to ``ignore``.
bugfixes:
  - A ``definition`` owns what its settings name, so a dropped setting goes even if the object had that value before.
  - Manifest text is read as kubectl reads it. ``y`` and ``n`` are booleans, and a key that is given twice is a warning.
  - A container's ``storage`` request or limit is refused with a pointer to ``ephemeral-storage``.
  - combine - the fields of ``strategy`` and ``update_strategy`` come out as Kubernetes spells them.
  - Autopilot's built-in classes ``autopilot`` and ``autopilot-arm`` get the general-purpose figures.
