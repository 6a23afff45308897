---
# One declaration moves all of AWX to a pool. The sequence and the rest are in ../config.yml.
scenario:
  name: awx
