---
# With no inventory, plays run on the implicit localhost, whose Python is Ansible's own.
prerun: false
provisioner:
  name: ansible
  env:
    # Your roles: those in roles/, the project itself if it is a role, and those that are installed.
    ANSIBLE_ROLES_PATH: "${MOLECULE_PROJECT_DIRECTORY}/roles:${MOLECULE_PROJECT_DIRECTORY}/..:\
      ${ANSIBLE_ROLES_PATH:-~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles}"
    # So that tasks, kubectl and Helm use the test cluster in place of your own.
    KUBECONFIG: ${MOLECULE_EPHEMERAL_DIRECTORY}/cluster/kubeconfig
    K8S_AUTH_KUBECONFIG: ${MOLECULE_EPHEMERAL_DIRECTORY}/cluster/kubeconfig
scenario:
  test_sequence: [destroy, create, converge, idempotence, verify, destroy]
