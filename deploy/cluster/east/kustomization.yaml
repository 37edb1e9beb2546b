resources: [../zone]
namePrefix: east-
labels:
  - {pairs: {terrane/zone: east}, includeSelectors: true}
