---
galaxy_info:
  author: The podspec.core contributors
  description: Give every new pod in a namespace a default node selector and tolerations, inside the API server.
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
dependencies: []
allow_duplicates: true
