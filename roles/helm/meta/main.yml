---
galaxy_info:
  author: The podspec.core contributors
  description: Install a Helm chart with pod settings merged into its workloads.
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
dependencies: []
allow_duplicates: true
