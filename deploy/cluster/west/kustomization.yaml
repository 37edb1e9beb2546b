resources: [../zone]
namePrefix: west-
labels:
  - {pairs: {terrane/zone: west}, includeSelectors: true}
