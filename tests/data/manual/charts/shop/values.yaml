resources:
  requests: {cpu: 500m, memory: 1Gi}
