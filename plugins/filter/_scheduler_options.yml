---
DOCUMENTATION:
  name: _scheduler_options
  short_description: Private to the scheduler role
  version_added: 1.0.0
  author: The podspec.core contributors (!UNKNOWN)
  description: Turns the role's variables into options of M(podspec.core.scheduler_config). It may change in any release.
  options:
    _input:
      description: The role's variables, without their prefix.
      type: dict
      required: true

RETURN:
  _value:
    description: The options that depend on several variables, or on a variable's type.
    type: dict
