version: 1
defaults:
  initContainers: {limits: {memory: 1Gi}}
