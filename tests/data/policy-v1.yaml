# A version 1 policy with every key that the first release knew. Every later release must read it to
# the same values, so never edit it.
version: 1
sizing:
  strategy: safe
  floors: {cpu: 20m, memory: 64Mi}
  ceilings:
    cpu: 8
    memory: 32Gi
  cpuLimit: keep
  memoryLimit: headroom
  tolerance: 15%
  overrides:
    "*/log":
      floors: {memory: 16Mi}
      memoryLimit: equal
    shop/*:
      strategy: krr
      tolerance: 0.05
    shop/api/main:
      cpuLimit: equal
      ceilings: {cpu: 1.5}
prices:
  cpu: 0.031
  memory: 0.004
  currency: EUR
  nodes: node-types-v1.csv
  spotDiscount: 65%
