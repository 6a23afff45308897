---
galaxy_info:
  author: The podspec.core contributors
  description: Write a scheduler's configuration, or install a second scheduler that uses it.
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
  galaxy_tags: [kubernetes, openshift, scheduling]
dependencies: []
