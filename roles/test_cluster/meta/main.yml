---
galaxy_info:
  author: The podspec.core contributors
  description: Run a real Kubernetes control plane on loopback, for tests.
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
dependencies: []
allow_duplicates: true
