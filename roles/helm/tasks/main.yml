---
- name: Apply the chart with its pod settings
  podspec.core._helm:
    release: "{{ helm_release }}"
  register: helm_result
