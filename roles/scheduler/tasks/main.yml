---
- name: Look for misspelt variables
  podspec.core._variables:
    prefix: scheduler_

- name: Ask the cluster for its version
  podspec.core._cluster:
    job: read_server_version
  register: __scheduler_cluster
  when:
    - scheduler_deploy | bool
    - >-
      not ({'kubernetes_version': scheduler_kubernetes_version} | podspec.core._scheduler_options).kubernetes_version

- name: Work out the options
  ansible.builtin.set_fact:
    # One expression, because before ansible-core 2.19 a second one would turn the number 3.10 into the text 3.1.
    __scheduler_options: >-
      {{ {
        'predicates': scheduler_predicates,
        'priorities': scheduler_priorities,
        'openshift_predicates': openshift_master_scheduler_predicates | default(none),
        'openshift_priorities': openshift_master_scheduler_priorities | default(none),
        'openshift_version': scheduler_openshift_version,
        'kubernetes_version': scheduler_kubernetes_version,
        'cluster_version': __scheduler_cluster.version | default(none),
        'scheduler_name': scheduler_scheduler_name,
        'name': scheduler_name,
        'kubeconfig': scheduler_kubeconfig,
        'src': scheduler_src,
        'dest': scheduler_dest,
        'mode': scheduler_mode,
        'deploy': scheduler_deploy | bool,
        'state': scheduler_state,
      } | podspec.core._scheduler_options }}

- name: Render the scheduler's configuration
  podspec.core.scheduler_config:
    predicates: "{{ __scheduler_options.predicates }}"
    priorities: "{{ __scheduler_options.priorities }}"
    extenders: "{{ scheduler_extenders }}"
    hard_pod_affinity_symmetric_weight: "{{ scheduler_hard_pod_affinity_symmetric_weight }}"
    src: "{{ __scheduler_options.src }}"
    openshift_version: "{{ __scheduler_options.openshift_version }}"
    kubernetes_version: "{{ __scheduler_options.kubernetes_version }}"
    scheduler_name: "{{ __scheduler_options.scheduler_name }}"
    kubeconfig: "{{ scheduler_kubeconfig }}"
    on_loss: "{{ scheduler_on_loss }}"
    dest: "{{ __scheduler_options.dest }}"
    backup: "{{ scheduler_backup }}"
    validate: "{{ scheduler_validate }}"
    mode: "{{ __scheduler_options.mode }}"
    owner: "{{ scheduler_owner }}"
    group: "{{ scheduler_group }}"
    attributes: "{{ scheduler_attributes }}"
    seuser: "{{ scheduler_seuser }}"
    serole: "{{ scheduler_serole }}"
    setype: "{{ scheduler_setype }}"
    selevel: "{{ scheduler_selevel }}"
    unsafe_writes: "{{ scheduler_unsafe_writes }}"
  register: scheduler_result
  notify: scheduler config changed

- name: Show the configuration, since scheduler_dest is not set
  ansible.builtin.debug:
    var: scheduler_result.config
  when:
    - not scheduler_deploy | bool
    - not __scheduler_options.dest

- name: Install or remove the second scheduler
  podspec.core._cluster:
    job: deploy_scheduler
    options:
      definition: "{{ __scheduler_manifests if scheduler_state == 'present' else __scheduler_manifests[::-1] }}"
      state: "{{ scheduler_state }}"
  vars:
    __scheduler_manifests: >-
      {{ scheduler_result.config
        | podspec.core._scheduler_manifests(__scheduler_options.kubernetes_version, scheduler_namespace, scheduler_image, scheduler_replicas)
        | podspec.core.merge(scheduler_settings) }}
  when: scheduler_deploy | bool
