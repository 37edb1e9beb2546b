# Two zones, each with a standby, on three NATS nodes. docs/operations.md says how to start it.
resources: [nats.yaml, west, east] # For another zone, copy a zone's folder.

images:
  - {name: terrane, newName: registry.example.com/my-world, newTag: 0.1.0} # With your world in it.

configMapGenerator:
  - name: nats
    files: [nats.conf]
  - name: terrane-cluster
    literals: [domain=play.example.com] # Each server's Service must be found at its name under this.
