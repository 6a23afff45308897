---
minor_changes:
  - The collection ships a JSON Schema, ``schemas/podspec.schema.json``, with which an editor checks layers, components and
    the roles' variables.
  - The ``ansible-doc`` pages list every key of a layer and of a component.
