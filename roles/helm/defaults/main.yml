---
helm_defaults: {}
helm_components: []
helm_preflight: fail
helm_node_pools: []
