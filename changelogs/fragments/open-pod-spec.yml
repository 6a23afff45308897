---
bugfixes:
  - A custom resource whose pod spec keeps unknown fields takes every pod setting, and not only those that its schema names.
