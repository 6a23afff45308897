---
DOCUMENTATION:
  name: env
  short_description: Merge environment variables
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description:
    - Merges the variables by name and keeps their order, except that a variable comes after those that its value refers to.
    - A value is a Kubernetes list or a mapping by name. In a mapping a scalar is the value, C(null) removes the variable,
      and C(field), C(resource), C(secret) or C(config-map) names a source. A source with no C(key) goes to C(envFrom).
    - Each value may be structured, or YAML or JSON text. Blank text, C(null), C({}), C([]) and C(omit) add nothing.
  positional: _layers
  options:
    _input:
      description: The first variables.
      type: raw
      required: true
    _layers:
      description: Later values, each given as an argument. Later ones win.
      type: list
      elements: raw

EXAMPLES: |
  - name: Move a password to a Secret and import a ConfigMap
    ansible.builtin.debug:
      msg: "{{ [{'name': 'PASSWORD', 'value': 'changeme'}] | podspec.core.env(component) }}"
    vars:
      component:
        PASSWORD: {secret: {name: db, key: password}}
        RETRIES: 3
        everything: {config-map: {name: settings, prefix: APP_}}
    # => env:
    #      - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
    #      - {name: RETRIES, value: "3"}
    #    envFrom: [{prefix: APP_, configMapRef: {name: settings}}]

RETURN:
  _value:
    description: A mapping with the lists C(env) and C(envFrom). Both are always there.
    type: dict
