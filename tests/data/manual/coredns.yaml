apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system}
spec:
  replicas: 2
  selector: {matchLabels: {k8s-app: kube-dns}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      nodeSelector: {agentpool: system}
      containers:
        - name: coredns
          image: coredns
          resources: {requests: {cpu: 100m, memory: 512Mi}}
