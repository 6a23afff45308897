---
- name: Bring the release to its chart and settings
  podspec.core._helm_release:
    release: "{{ helm_release }}"
    variables: {defaults: helm_defaults, components: helm_components}
  register: helm_result
