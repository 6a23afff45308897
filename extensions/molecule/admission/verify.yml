---
- name: Check pods that the role never saw
  hosts: localhost
  gather_facts: false
  vars:
    scenario_namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
    release: new
    backup:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: backup}
      spec:
        template:
          metadata:
            labels: {release: backup}
          spec:
            restartPolicy: Never
            containers: [{name: backup, image: backup}]
  tasks:
    - name: Redeploy the owner's manifest, and start a Job
      kubernetes.core.k8s:
        namespace: "{{ scenario_namespace }}"
        definition: "{{ [lookup('template', 'web.yml.j2') | from_yaml, backup] }}"
        apply: true

    - name: Wait until the pods have nodes
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ scenario_namespace }}"
      register: pods
      until: pods.resources | selectattr('spec.nodeName', 'defined') | list | length == 3
      retries: 30
      delay: 1

    - name: Remove the policy and its binding, which would outlive the namespace
      kubernetes.core.k8s:
        api_version: admissionregistration.k8s.io/v1beta1
        name: "{{ scenario_namespace }}"
        definition: [{kind: MutatingAdmissionPolicyBinding}, {kind: MutatingAdmissionPolicy}]
        state: absent
      register: removal
      failed_when: removal is failed or removal is not changed

    - name: Check that the new pods are in the pool, and that the old one was left alone
      ansible.builtin.assert:
        that:
          - nodes.new is match('dedicated-')
          - nodes.backup is match('dedicated-')
          - nodes.old is match('shared-')
      vars:
        nodes: "{{ dict(pods.resources | map(attribute='metadata.labels.release') | zip(pods.resources | map(attribute='spec.nodeName'))) }}"
