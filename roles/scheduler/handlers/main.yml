---
# Ansible refuses a topic that nothing listens on, and how to restart a scheduler differs from site to site.
- name: Say that the scheduler needs a restart
  ansible.builtin.debug:
    msg: The configuration has changed. kube-scheduler reads it only when it starts.
  listen: scheduler config changed
