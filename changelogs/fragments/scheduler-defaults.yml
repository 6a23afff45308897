---
bugfixes:
  - scheduler_config - a list that the Policy in ``src`` leaves out means the scheduler's own defaults, so a file with
    only ``extenders`` keeps the default scoring.
