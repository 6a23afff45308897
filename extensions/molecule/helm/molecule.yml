---
# A chart with no values for placement lands in a tainted pool. The sequence and the rest are in ../config.yml.
scenario:
  name: helm
