resources: [servers.yaml]
