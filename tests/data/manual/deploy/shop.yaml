# These workloads also run in the cluster of tests/manual_test.cc.
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, labels: {app: api}}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      nodeSelector: {agentpool: system}
      containers:
        - name: app
          image: app
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: 750m, memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec:
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec:
      nodeSelector: {agentpool: system}
      containers:
        - name: app
          image: app
          resources: {requests: {cpu: 500m, memory: 1Gi}}
        - name: istio-proxy
          image: proxy
          resources: {requests: {cpu: 100m, memory: 512Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: webhooks, namespace: partners}
spec:
  selector: {matchLabels: {app: webhooks}}
  template:
    metadata: {labels: {app: webhooks}}
    spec:
      nodeSelector: {eks.amazonaws.com/compute-type: fargate}
      containers:
        - name: app
          image: app
          resources: {requests: {cpu: 250m, memory: 2Gi}}
