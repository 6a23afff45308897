---
helm_defaults: {}
helm_components: []
helm_preflight: fail
helm_accept: []
helm_node_pools: []
helm_report: ""
