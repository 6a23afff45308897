---
helm_defaults: {}
helm_components: []
helm_preflight: warn
helm_node_pools: []
