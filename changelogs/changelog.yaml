---
ancestor: null
releases:
  1.0.0:
    changes:
      major_changes:
        - Filters ``node_selector``, ``tolerations``, ``resources``, ``env``, ``combine``,
          ``merge``, ``explain`` and ``awx_pod_spec``.
        - Modules ``placement_info`` and ``scheduler_config``.
        - Roles ``workloads``, ``helm``, ``awx``, ``admission`` and ``scheduler``,
          each with a playbook.
        - The undo record, format version 1.
      release_summary: The first release.
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A DaemonSet's nodes are chosen by its template alone, not by its RuntimeClass's
          selector.
        - A ``definition`` may hold objects of one kind and name in different API
          groups.
        - A ``definition`` of a kind that ends in ``List`` is written.
        - A ``definition`` of an AWX resource no longer destroys the ``awx`` role's
          undo record.
        - A ``definition`` owns what its settings name, so a dropped setting goes
          even if the object had that value before.
        - A ``helm_release`` that names no cluster follows the ``module_defaults``
          of ``group/k8s``, as the other roles do.
        - A container's ``storage`` request or limit is refused with a pointer to
          ``ephemeral-storage``.
        - A label selector may compare numbers, as in ``tier>1``.
        - A namespace that does not exist is named as such, with the nearest one.
        - A role's result is set when the role fails, so ``rescue`` sees this run's
          rows.
        - A run that finds a workload unchanged names the pods that still have an
          earlier template, and says why.
        - A setting that two owners give stays until both have left.
        - A value that ``kubectl rollout undo`` brought back, and a sidecar that was
          set again after an edit, are undone.
        - A write that was stored is reported so, even if its answer was lost.
        - An extended resource that a DeviceClass serves gives ``unknown``. Tolerations
          with ``Gt`` and ``Lt``, and pods that are being resized as a whole, are
          counted.
        - An object that someone else creates during the run is merged into, not overwritten.
        - Autopilot's built-in classes ``autopilot`` and ``autopilot-arm`` get the
          general-purpose figures.
        - Diffs hide Secret data and env values inside annotations and YAML text.
        - Each pod of a StatefulSet has its own name and index labels, which ``matchLabelKeys``
          may use.
        - Every write and undo names a StatefulSet's unready pod of an outdated revision,
          which Kubernetes never replaces.
        - Every write is tried in a dry run before the first is made. A patch that
          many workloads shared was tried on ten.
        - Manifest text is read as kubectl reads it. ``y`` and ``n`` are booleans,
          and a key that is given twice is a warning.
        - Reads follow ``module_defaults`` for ``group/k8s``, and no default but the
          connection's reaches a write.
        - Status updates and other owners' runs no longer use up retries.
        - The ``awx`` role's preflight minds the claim of ``projects_persistence``.
        - The ``placement_info`` module no longer passes over a misspelt or misplaced
          field in silence.
        - The copy of the undo record that a Deployment makes on its ReplicaSets is
          no longer taken for a record.
        - The wait fails early on what will not mend itself, and names the pods that
          a paused Deployment, ``OnDelete`` or a partition leaves as they are.
        - The warning about other managers names each workload's own fields.
        - The zone of an in-tree volume is translated under CSI migration, as the
          scheduler does.
        - Undo restores duplicate variables beside later edits, and gives up the ownership
          of the fields that it restores.
        - What only Kubernetes 1.34 does with a ``namespaceSelector``, and what it
          began to do with the host ports of sidecars, goes by the server's version.
        - '``admission_result.nonconforming`` lists the pods whose own selector overrides
          the policy''s, with the reason, and no longer those that tolerate everything.'
        - awx role - the preflight no longer judges a postgres pod when the Secret
          ``NAME-postgres-configuration`` points to an external database.
        - combine - the fields of ``strategy`` and ``update_strategy`` come out as
          Kubernetes spells them.
        - helm role - ``reuse_values`` and ``reset_then_reuse_values`` need no ``reset_values=false``
          beside them.
        - helm role - a Job or Pod that exists is left alone when the settings change,
          with a warning. The release used to fail half way.
        - helm role - kubernetes.core's deprecation of ``status.values``, which no
          user of the role can avoid, is not shown.
        - helm role - on Helm 4, folded text and other values are stored as plain
          Helm stores them. A ``List`` whose items share an anchor installs, and so
          does a chart with only ``crds/``.
        - helm role - your own ``post_renderer`` works on more than 5 MiB.
        - scheduler_config - a list that the Policy in ``src`` leaves out means the
          scheduler's own defaults, so a file with only ``extenders`` keeps the default
          scoring.
      major_changes:
        - Custom resources take pod settings, with the same merge, preflight, diff
          and undo as a Deployment. Their parts are found in the kind's schema, and
          EDA, Galaxy, AWX, CloudNativePG and Elastic have tables for what a schema
          cannot tell.
        - The new module ``podspec.core.apply`` does the ``workloads`` role's job
          as one task.
        - The new playbooks ``why``, ``check`` and ``audit`` say why pods are Pending,
          whether a folder would schedule or nodes can go, and what has been set.
        - The preflight asks the API server about each new pod in a dry run, so Pod
          Security, admission policies, webhooks and namespace-wide selectors count.
          It needs ``create`` on pods for that, and says so where the right is missing.
        - The preflight plays each update through, and ``fail`` now also stops an
          ``outage``, in which a running pod is taken down and its successor has nowhere
          to go. Rows have ``findings`` and ``pools``, in ``placement_info`` too.
      minor_changes:
        - A component takes lists of kinds and namespaces, the namespace ``*``, ``namespace_selector``,
          ``all``, ``on_nodes``, ``exclude``, ``optional``, ``owned`` and ``strategy``.
        - A failure has one line for each object, and its row has that line as ``msg``.
          A row's ``action`` may be ``failed`` or ``not_started``.
        - A move to a pool with no nodes passes as ``unknown`` if Karpenter, Cluster
          API, OpenShift, cluster-autoscaler, GKE or Fargate may add one, or if ``node_pools``
          declares the pool.
        - A row's ``action`` is ``unconfirmed`` where a write got no answer and could
          not be read back.
        - An undo is checked too. Its findings are warnings.
        - An unknown key at the top of a layer is answered with a pointer to ``ignore``.
        - An unknown key or value is answered with the three nearest choices when
          there are more than ten.
        - Every playbook runs on ``<name>_hosts``, every role and module follows ``podspec_context``,
          and tables name the cluster that was chosen.
        - Every role prints its table as plain lines, when it fails too, and the table
          says "would change" in check mode. The ``helm`` role has one as well, in
          ``helm_result.table``.
        - In a spread constraint or a pod affinity term, ``label_selector=$own`` stands
          for the workload's own selector.
        - Objects that fail for the same reason share one line of the task's message.
        - ResourceQuotas count in the preflight.
        - The API server's warnings are shown before the write.
        - The ``helm`` role has a preflight. ``helm_preflight`` is ``warn`` by default.
        - The ``placement_info`` module takes ``src``, ``components``, ``pending``
          and ``without_nodes``, and judges custom resources. ``fail_on`` makes it
          a gate, ``report`` writes an HTML page, and it prints a table.
        - The new module ``settings_info`` lists each owner's fields and whether they
          are still in force.
        - The new option ``request_timeout`` limits each request to the API server,
          its retries included. Reads and dry runs are tried again after a server
          error or silence.
        - The new result ``uncovered_pods`` lists the pods that a component means
          and no setting reaches.
        - The new role ``test_cluster`` runs a real control plane on loopback for
          your own molecule scenarios. ``examples/molecule`` holds a scenario to copy.
        - The options ``serial``, ``rollback`` and ``delete_stuck_pods`` move workloads
          in batches and go back when a rollout fails. The ``awx`` role has them too,
          with ``awx_wait`` and ``awx_wait_timeout``.
        - The preflight counts in a value that Galaxy's or EDA's operator leaves on
          a workload after the resource has dropped it.
        - The table counts nodes by pool, and the fix in a message starts with "To
          fix" in place of "Mend".
        - The undo record has format version 2, which holds each owner's settings
          and the time of its last change. Version 1 records are migrated with their
          next write. Release 1.0.0 cannot read version 2.
        - The wait shows its progress, and each row then says how many pods run on
          which pool.
        - With ``state=absent``, the owner ``*`` means every owner. An undo under
          an owner that has set nothing names those that have.
        - '``preflight: strict`` also stops a move that not every replica would complete.'
        - awx role - warns that with ``auto_upgrade`` false a change reaches the pods
          only with the next upgrade.
        - helm role - a warning names the values that an upgrade drops from the release.
        - helm role - custom resources in a chart, such as a Rollout, get ``helm_defaults``.
        - merge and explain filters - take custom resources, and the options ``crds``
          and ``parts``.
        - workloads role - custom resources in a ``definition`` get the defaults and
          the component's settings.
      release_summary: This release adds the module ``apply``, settings for custom
        resources, rollouts in batches, and playbooks that ask the cluster.
    fragments:
      - apply.yml
      - asking.yml
      - custom-resources.yml
      - helm.yml
      - nearest-choices.yml
      - operators.yml
      - preflight.yml
      - rollouts.yml
      - scheduler-defaults.yml
      - selecting.yml
      - summary.yml
      - test-cluster.yml
      - undo.yml
    modules:
      - description: Change pod settings on workloads, with a check first and a way
          back
        name: apply
        namespace: ''
      - description: List what this collection has set in a cluster
        name: settings_info
        namespace: ''
      - description: Start or stop a Kubernetes control plane for tests
        name: test_cluster
        namespace: ''
    release_date: '2026-12-29'
  2.0.0:
    changes:
      breaking_changes:
        - A ``name`` or ``label_selector`` that gives settings to a workload of a
          custom resource stops the run, unless the run sets that resource too. Set
          ``owned`` to ``follow`` to set the resource, or to ``patch`` to patch the
          workload as before.
        - A claim that can get no volume, such as one whose class does not exist,
          makes its pods ``unschedulable`` and no longer ``unknown``. Create the class
          or the volume first, or give its manifest in the same task.
        - A component with ``all`` no longer sets those parts of a custom resource
          that reach a DaemonSet, and takes back what it had set there. To keep them
          set, also select the resource by ``kind`` and ``name``.
        - A component's key that selects may no longer be empty or null, and neither
          may an entry of its lists or selectors. That includes an empty ``exclude``.
          Remove the key where it has no value.
        - A manifest of a ``definition`` that ``exclude`` matches no longer gets the
          task's ``defaults``. To keep those, remove the entry.
        - A patch that the object's deployer would take back by itself (``will_revert``),
          or that would break its next deploy (``breaks_deploy``), stops the run.
          Under ``strict``, so does a patch that lasts only until the next deploy
          (``lasts_until_deploy``). Write the change with ``podspec.core.manifests``
          or the ``helm`` role, or list the finding in ``accept``.
        - A run no longer sets another owner's fields again after someone has edited
          them. To set them again, run that owner's task.
        - A run that removes an env value, or replaces it with a reference, keeps
          the old value in a Secret that the object owns. Grant ``create``, ``get``
          and ``delete`` on Secrets to such runs. The same holds for an argument that
          a ``$(VARIABLE)`` replaces.
        - A selector that rules out a label that no object has stops the run if an
          object has nearly that label, as with ``tier!=bd`` and ``tier=db``. Correct
          it, or make it an optional entry of ``exclude``.
        - With ``without_nodes`` alone, the ``check`` playbook fails with ``wrong_os`` if a
          pod could go to another operating system, and with ``breaks_deploy`` if a deployer
          would pin a moved workload to those nodes again. Fix the cause, or add the code
          to ``accept``.
        - A task that names no ``owner`` stops if it would take back a whole field,
          and sets no label, variable or amount that the owner ``default`` has set. Give each task an ``owner``,
          or set ``owner`` to ``default`` to replace the earlier settings.
        - An entry of ``exclude`` that excludes nothing stops the run, and the message
          gives the nearest match. Correct the entry, or add ``optional`` to it if
          it need not match.
        - An undo leaves a field that the object's deployer now declares with the
          same value. To remove it, remove it from the deployer's manifest.
        - An undo stops for ``outage`` or ``unschedulable`` if it would take a ready
          pod down. A task whose settings are empty is checked like any other. To
          go ahead anyway, set ``preflight`` to ``warn``.
        - The findings that fail ``placement_info`` are in its ``msg``, and no longer
          in its ``table`` too. The ``table`` of a failed task has at most 15 rows.
          Read ``workloads`` for every row and finding.
        - The option ``prune`` no longer restores an object that a component excludes.
          To restore one, select it with ``state=absent``.
        - The path in ``report`` and ``check_report`` must end in ``.html`` or ``.md``.
          Rename a page that has another ending.
        - The preflight lists ``horizontalpodautoscalers``, ``poddisruptionbudgets``
          and ``storageclasses`` where a verdict depends on them, and ``strict`` stops
          if it may not. Grant ``list`` on them.
        - The preflight stops for the new findings ``breaks_autoscaler``, ``wrong_os``
          and ``exceeds_budget``, and under ``strict`` also for a move that leaves
          a ``hostPath`` behind. To go ahead, add the code to ``accept``. For ``exceeds_budget``,
          setting ``serial`` is enough.
        - The shipped playbooks that write take one host at a time, in inventory order,
          and stop at the first that fails. To write to several clusters at once,
          use the role in a play of your own.
        - The undo record has format version 3. Older records are read as they are,
          but older releases cannot read version 3, so upgrade every play that shares
          a workload.
        - With ``state=absent`` and ``prune``, a component that matches nothing stops
          the run if anything would be pruned. Correct or remove the component. With
          ``state=present`` and ``prune``, a name or label that is nearly that of
          a pruned object stops it too.
        - With ``state=absent``, the namespace ``*`` takes in ``kube-*`` and ``openshift-*``
          too. To keep the settings there, list the other namespaces.
        - '``check`` fails with ``not_judged`` for an object that deploys manifests
          from elsewhere, such as a Flux HelmRelease or an Argo CD Application. Check
          the rendered manifests too, and add ``{code: not_judged, kind: HelmRelease}``
          to ``check_accept``.'
        - '``strict`` now also stops for ``overridden``, where admission or another
          resource replaces a setting, and for ``not_judged``, where pods could not
          be judged for want of a right, a schema or a kind in the snapshot. This
          holds for the ``check`` playbook too. To go ahead as before, add these codes
          to ``accept``.'
        - helm role - ``helm_preflight`` is now ``fail`` by default, as in the other
          roles, so a release whose pods could not run is not deployed. To deploy
          it anyway, set ``helm_preflight`` to ``warn``.
        - helm role - the role stops if its first upgrade of a release would drop
          values that the release has. Set ``reuse_values`` in ``helm_release`` to
          keep them, or ``reset_values`` to drop them.
        - placement_info - ``without_nodes`` no longer fails for a disruption budget
          that ``podspec.core.drain`` gets past by starting the successor first. If
          you drain with kubectl, check each row's ``kubectl_findings`` too.
        - 'placement_info - a YAML ``snapshot`` must be a whole ``kind: List``, as
          ``kubectl get -o yaml`` prints it. A file that was cut short used to be
          accepted, and a full node then read ``fits``. If yours is a series of single
          objects, put them under ``items`` in a List, or save them as JSON.'
        - placement_info - with ``without_nodes`` alone, ``fail_on=strict`` and so
          the ``check`` playbook now also fail for ``local_data``, ``job_fails``,
          ``asks_to_stay`` and ``pods_stay``. To pass as before, add those codes to
          ``accept``.
        - placement_info and the check playbook - a folder with a kustomization is
          judged by what it renders, and no longer by its files. Install ``kustomize``
          or ``kubectl`` on the task's host, or give the files themselves in ``src``.
        - playbooks - with ``--limit`` and no ``<name>_hosts``, a shipped playbook
          runs on the hosts of ``--limit``. It used to match no host. Check the commands
          that pass ``--limit``, and give ``-e <name>_hosts=localhost`` to keep to
          the controller.
        - roles and playbooks - a variable with a role's prefix that is one slip away
          from an option that is not set, such as ``workloads_stat``, is an error.
          It used to be ignored. Correct the name; if the variable is your own, rename
          it or set the option too.
      bugfixes:
        - A KafkaNodePool that gets its first ``template.pod`` or ``resources`` now
          takes its Kafka's values along. The new block used to hide them, which could
          strand the brokers.
        - A Namespace, LimitRange or ResourceQuota that is checked together with a
          workload no longer hides the API server's refusal of its pods, unless it
          really changes the rules. Then the workload is ``not_judged``.
        - A custom resource whose pod spec keeps unknown fields takes every pod setting,
          and not only those that its schema names.
        - A fix is offered only if the pod then fits in the model, and the message
          says so if admission changed the value at fault. No toleration is offered
          for a node that is not ready.
        - A manifest, a snapshot or a scheduler's file that is neither UTF-8 nor UTF-16
          is an error that names the file and the line. Its characters were silently
          replaced, which could change a value.
        - A pool is no longer said to grow for a pod that has no room beside its DaemonSets,
          that leaves Karpenter fewer values than ``minValues``, or that misspells
          one of the provider's labels.
        - A quota is charged only for the names that Kubernetes charges, so one on
          ``limits.nvidia.com/gpu`` refuses nothing.
        - A request that is refused with 401 is sent once more on a new connection,
          so the token in a ``tokenFile`` may rotate during a run.
        - A rollback leaves an object that was deleted and made anew. Where an earlier
          run wrote the settings that fail, it prints the task that undoes them.
        - A run with ``delete_stuck_pods`` deletes no pod's name twice at one revision,
          and no pod that is merely starting again.
        - A triple-quoted job pod override that is indented as ordinary YAML keeps
          its content.
        - A wait no longer succeeds when someone has put the old template back, when
          an operator has replaced no pod, or when admission has replaced a setting.
          To go ahead with a replaced setting, accept ``overridden``.
        - A library's warning, such as that of ``validate_certs=false``, no longer hangs a
          task on older versions of ansible-core.
        - A toleration that a workload has already, but without ``operator``, is left as
          it is and restarts no pod.
        - An undo names the settings that stay in a container which someone has renamed.
        - Excluding a custom resource also excludes its workloads where ``owned``
          is ``patch``.
        - In a pod, the default namespace is the service account's, as for kubectl.
        - JSON that is nested too deeply gives a clear error that names the file or
          the option.
        - Messages about a part of a custom resource no longer name a workload that
          does not exist.
        - No write starts once ``ansible-playbook`` has been killed or has lost its
          terminal.
        - Selecting takes time in proportion to the number of components and objects,
          for label selectors and exclusions too.
        - The example molecule scenario finds the project's roles.
        - The forecast for a StatefulSet follows its ``maxUnavailable``. A ``Parallel``
          StatefulSet draws ``pods_stay`` if unready pods hold it up, and ``downtime``
          if its only ready pod goes first.
        - The parts and fields of AWX, EDA and Galaxy follow the installed CRD and
          the resource's workloads. On EDA 1.0.2, ``scheduler`` and ``redis`` are
          set, ``event_stream`` is not, ``worker`` is honoured, and an undo draws
          no false warning.
        - The wait ends for a DaemonSet that has a pod on a node which was tainted
          later, and recognises a stuck ``Parallel`` StatefulSet.
        - Under ``strict``, a wait fails if pods stay behind a pause, ``OnDelete``
          or a partition, or cannot be listed. To go ahead, accept ``pods_stay`` or
          ``not_judged``.
        - Unknown fields are told by the cluster's own schema, also for a bare Pod
          and in a snapshot.
        - '``check_src=/dev/stdin`` says that Ansible cannot read its standard input,
          instead of finding no workload.'
        - '``owned: follow`` sets the Subscription of an operator under OLM, and no
          longer the ClusterServiceVersion. Settings that an earlier run gave a ClusterServiceVersion
          are undone by selecting that kind with ``state: absent``.'
        - helm role - a chart's test hooks are not reported as created.
        - helm role - the preflight reads the cluster that Helm writes to, also in
          a pod, with several files in ``KUBECONFIG``, and with ``HELM_KUBECONTEXT``.
        - helm role - the preflight works with ``environment``, ``become`` and on
          a remote host.
        - placement_info - ``without_nodes`` passed a hard spread that a cordoned
          node blocks, and took a budget that can never allow an eviction for one
          that only waits.
        - placement_info - a setting that has no place in a custom resource of ``definition``
          or ``src`` fails the task where it fails ``apply``.
        - placement_info - a workload whose pods are not created goes by its own name,
          also when a custom resource owns it.
        - placement_info - the time that a file with many faulty documents takes,
          or a drain with many disruption budgets, grows only with their number.
        - placement_info and the check playbook - a chart's folder gets a ``not_judged``
          row, and its templates are no longer called bad YAML.
        - 'test_cluster - two runs with ``test_cluster_state: absent`` at the same
          time both succeed.'
      major_changes:
        - After a wait, a row's ``verified`` says whether the object still holds the
          settings and all of its pods are ready and show them.
        - The module and the playbook ``podspec.core.drain`` empty nodes with no downtime.
          They judge the whole drain first, start a Deployment's new pod before its
          old one goes, and wait for every successor.
        - Wherever a layer takes a request or a limit, it also takes a rule with ``default``,
          ``scale``, ``at_least`` and ``at_most``, which applies to the value beneath
          the layer. A second run changes nothing.
        - '``apply`` and the ``workloads`` and ``awx`` roles return a ``plan_id``.
          With that id in ``approved``, they write only the changes that it stands
          for.'
        - manifests - a new module and playbook write pod settings into a kustomization,
          plain manifests or a Flux HelmRelease, after the same preflight as ``apply``,
          so that the settings last under Argo CD and Flux.
      minor_changes:
        - A component takes ``pinned_to``, a node label selector for the workloads
          that can run on no other node.
        - A container's ``config`` or ``envConfig`` block, as Juju spells it, is refused
          with a pointer to ``env``.
        - A layer takes ``unpin``, a list of node label keys that leave the node selector
          and all node affinity.
        - A refused run with ``--check --diff`` shows its diffs, and says of its other
          rows what they would do.
        - A shipped playbook that fails prints each finding once, and ends with a
          summary instead of the whole result. Findings with one cause share a line.
        - A warning names each file in AWX's ``conf.d`` that overrules the job pod
          override.
        - A workload is judged for its live number of replicas, within the bounds
          of its HorizontalPodAutoscaler or KEDA ScaledObject, and its row says whether
          the maximum fits. ``moves_autoscaler`` tells how a changed request shifts
          the number, and ``overridden`` covers a VerticalPodAutoscaler.
        - An EDA or a Galaxy with ``idle_deployment`` draws a warning that its operator
          will not act.
        - Claims that are not bound yet are judged as the scheduler would bind them,
          so a new StatefulSet ``fits``.
        - Every task that checks takes ``accept``, a list of findings that do not
          stop the run. An entry is a code, or a code with the keys of a selection.
          A refusal gives the entry to add.
        - The ``ansible-doc`` pages list every key of a layer and of a component.
        - The ``scheduler_config`` module reads files in UTF-16, as PowerShell saves
          them.
        - The collection ships a JSON Schema, ``schemas/podspec.schema.json``, with
          which an editor checks layers, components and the roles' variables.
        - The finding ``skewed_spread`` warns that a hard topology spread counts a
          Deployment's old pods, and offers ``match_label_keys``.
        - The module and playbook ``podspec.core.snapshot`` save a cluster for ``check``,
          with no env values or command lines. ``check`` shows when the snapshot was
          taken.
        - The modules that connect to a cluster form the action group ``group/podspec.core.k8s``.
          The roles take their connection options from it too.
        - The option ``report`` of ``apply``, ``placement_info`` and the roles writes
          the rows, findings and diffs as an HTML page, or as Markdown for a comment
          on a pull request. It is written when the task fails too.
        - The option ``soak`` (``workloads_soak``, ``awx_soak``) is how long new pods
          must stay ready with no restart. It is 10 seconds with ``serial`` or ``rollback``.
          Finished batches are looked at again before each new one, and at the end.
        - The preflight stops with the new finding ``operator_crash`` if the installed
          eda-server-operator is a version up to 1.0.2, which crashes on any node
          selector or toleration. Where the operator only may be such a version, a
          warning says so.
        - The table, the report and the new result ``totals`` say what a run adds
          to or frees from each namespace and pool.
        - The wait gives the kubelet's message and ends early for a container that
          cannot start or a volume whose source is missing. It names memory kills
          with the limit, pods that a node refused or evicted, and a hard spread that
          ended up broken.
        - Tolerations take the operators ``Gt`` and ``Lt``, also as text such as ``sla>900:NoSchedule``.
        - With ``serial``, batches keep to the disruption budgets that their workloads
          share.
        - With a distant API server, more dry runs are sent at a time. On the controller,
          patches to many workloads are shared among up to four runs of ``kubernetes.core.k8s``.
        - '``accept`` can exempt one workload''s ``unknown_field`` in a folder that
          is checked.'
        - '``settings_info`` takes ``name``, and ``audit`` takes ``audit_name``. The
          table shows the part of a long value that differs.'
        - '``why`` shows how a revision that is in trouble differs from the last healthy
          one, who wrote each field and when, and the way back. ``placement_info``
          returns that as ``last_change``.'
        - apply - ``state=kept`` keeps today's values for good and gives up their
          fields, with no rollout.
        - apply - a row names the object's ``deployer``, and lists in ``taken_back``
          the fields that lose a setting.
        - explain filter - the row of an amount that a rule gave has ``arithmetic``.
        - helm role - ``helm_accept`` names findings that do not stop the run.
        - helm role - the release takes over the fields that ``apply`` has set, so
          Helm 4 no longer fails with a conflict.
        - placement_info - ``without_nodes`` judges the way of that drain, and says
          what a plain ``kubectl drain`` would meet besides. It has the new findings
          ``job_fails`` and ``asks_to_stay``, counts the pods that wait for room or
          for quota, and gives a pinned workload an ``unpin`` line to copy.
        - placement_info and settings_info - warnings are shown as the other modules
          show theirs, with the collection's name.
        - settings_info - a setting has ``declared_by`` once the object's deployer
          declares the same value.
      release_summary: A wait now succeeds only on what the pods show, a change is
        checked against the deployer's next write, and the defaults are safer. The
        release adds ``drain``, ``manifests`` and ``snapshot``. Before you upgrade,
        run your plays with ``--check``, and read the porting guide below for anything
        that they now refuse.
      security_fixes:
        - An ``api_key`` that ends in a newline is trimmed. It used to be printed
          in the error.
        - An env value that a run has removed, or replaced with a reference, no longer
          stays readable in the undo record. An existing record loses such values
          at its next write. Change any password that was moved to a Secret this way.
        - Escape sequences in annotations, manifests and file names are shown escaped
          in tables, messages, warnings and diffs.
        - The ``kubectl get`` command that the manual gave for a snapshot saves every
          pod's env values. Replace such files with those of ``podspec.core.snapshot``,
          and change the values if the files were kept where others could read them.
        - The values of ``args`` and ``command`` are hidden in diffs, messages and
          ``settings_info``, as env values are.
    fragments:
      - 2.0.0.yml
    modules:
      - description: Empty nodes with no downtime, after checking that the pods have
          somewhere to go
        name: drain
        namespace: ''
      - description: Write pod settings into the files that Argo CD, Flux or kustomize
          reads
        name: manifests
        namespace: ''
      - description: Save a cluster to a file that manifests can be checked against
        name: snapshot
        namespace: ''
    release_date: '2026-12-31'
