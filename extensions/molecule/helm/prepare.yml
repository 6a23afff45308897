---
- name: Start from a chart that has no values
  hosts: localhost
  gather_facts: false
  vars:
    chart: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/shop"
  tasks:
    - name: Make its directories
      ansible.builtin.file:
        path: "{{ chart }}/templates"
        state: directory
        mode: "0700"

    - name: Write its files
      ansible.builtin.copy:
        dest: "{{ chart }}/{{ item.key }}"
        content: "{{ item.value | to_yaml }}"
        mode: "0600"
      loop: "{{ files | dict2items }}"
      vars:
        files:
          Chart.yaml: {apiVersion: v2, name: shop, version: 1.0.0}
          templates/web.yaml:
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  containers:
                    - {name: web, image: "web:1", env: [{name: OWN, value: kept}]}
