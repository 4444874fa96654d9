apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-west-1}
fargateProfiles:
  - name: partners
    selectors: [{namespace: partners}]
