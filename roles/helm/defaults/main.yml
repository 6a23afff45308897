---
helm_defaults: {}
helm_components: []
