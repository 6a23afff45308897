---
galaxy_info:
  author: The podspec.core contributors
  description: Apply pod settings to the web, task, postgres and job pods of AWX, checked first and reversibly.
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
dependencies: []
allow_duplicates: true
