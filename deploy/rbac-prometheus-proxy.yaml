# Optional: lets snug find one Prometheus and reach it through the API server. A run with
# --prometheus URL needs none of this. Set the Service's name and port, and the account's namespace.
#   kubectl apply -n NAMESPACE_OF_PROMETHEUS -f rbac-prometheus-proxy.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: snug-prometheus
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [list]
  # `create` would allow remote read, which is faster, but also any other POST, such as /-/quit.
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["prometheus-operated:9090"]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: snug-prometheus
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: snug-prometheus
subjects:
  - kind: ServiceAccount
    name: snug
    namespace: snug
