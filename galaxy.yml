---
namespace: podspec
name: core
version: 2.0.0
readme: README.md
authors:
  - The podspec.core contributors
description: Say where Kubernetes pods run and what they hold. Merged by meaning, checked before any write, reversible.
license:
  - GPL-3.0-or-later
tags: [cloud, infrastructure, kubernetes, openshift, awx, eda, helm, scheduling]
repository: https://example.com/podspec.core
dependencies:
  kubernetes.core: ">=2.4.0"
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*__pycache__"
  - CONTRIBUTING.md
  - Makefile
  - changelogs/.plugin-cache.yaml
  - extensions
  - pyproject.toml
  - requirements
  - tests
  - tools
