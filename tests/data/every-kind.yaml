# Objects that make snug ask for each kind that it reads only on demand.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
  labels: {helm.toolkit.fluxcd.io/name: api, helm.toolkit.fluxcd.io/namespace: shop}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{name: app, image: app, resources: {requests: {cpu: 2, memory: 4Gi}}}]
---
apiVersion: helm.toolkit.fluxcd.io/v1
kind: HelmRelease
metadata:
  name: api
  namespace: shop
  labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: shop}
spec: {chartRef: {kind: HelmChart, name: api}}
---
apiVersion: helm.toolkit.fluxcd.io/v1
kind: HelmRelease
metadata: {name: cache, namespace: shop}
spec: {chartRef: {kind: OCIRepository, name: cache}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: shop}
spec: {sourceRef: {kind: GitRepository, name: apps}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata: {name: api, namespace: shop}
spec: {chart: api, sourceRef: {kind: HelmRepository, name: charts}}
---
apiVersion: v1
kind: Pod
metadata: {name: store, namespace: default}
spec:
  containers: [{name: app, image: app}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: kube-dns}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      containers: [{name: coredns, image: coredns}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns-autoscaler, namespace: kube-system}
spec:
  selector: {matchLabels: {app: dns-autoscaler}}
  template:
    metadata: {labels: {app: dns-autoscaler}}
    spec:
      containers:
        - name: autoscaler
          image: cluster-proportional-autoscaler
          command: [autoscaler, --configmap=dns-autoscaler, --target=Deployment/coredns]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dns-autoscaler, namespace: kube-system}
data: {linear: '{"nodesPerReplica": 16, "min": 2}'}
---
apiVersion: v1
kind: Service
metadata: {name: prometheus-operated, namespace: default}
spec: {ports: [{name: web, port: 9090}]}
