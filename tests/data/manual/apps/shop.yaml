apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: shop}
spec:
  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: shop}}}
  values: {resources: {limits: {memory: 2Gi}}}
