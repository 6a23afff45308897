---
- name: Check that one rollout put the pod on the pool
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for a bound pod
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      register: pods
      until: pods.resources | selectattr('spec.nodeName', 'defined') | list | length > 0
      retries: 20
      delay: 1

    # Pods never get ready here, so a second rollout would have left a second pod.
    - name: Expect a single pod, with Kubernetes' spellings
      ansible.builtin.assert:
        that:
          - pods.resources | map(attribute='spec.nodeName') == ['dedicated-2']
          - pods.resources[0].spec.tolerations[1].tolerationSeconds == 30
          - "pods.resources[0].spec.containers[0].resources.requests == {'cpu': '50m', 'ephemeral-storage': '1Gi'}"
