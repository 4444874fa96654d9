# What the CoreDNS add-on of EKS accepts. --addon-schema outranks all of it.
#
# Sources: the EKS user guide ("Scale CoreDNS Pods for high DNS traffic" and "Manage CoreDNS"), the
# add-on's published schemas, and the Kubernetes API reference.
read: 2026-12

# The first build of each CoreDNS release with the feature. Later releases all have it.
since:
  autoScaling: [v1.9.3-eksbuild.15, v1.10.1-eksbuild.11, v1.11.1-eksbuild.9]
  podDisruptionBudget: [v1.9.3-eksbuild.6, v1.10.1-eksbuild.3]

caveats:
  v1.11.1-eksbuild.9: >-
    AWS lists v1.11.1-eksbuild.9 as the first with autoScaling, but users have seen it refuse the
    key. v1.11.1-eksbuild.11 takes it.

# Later versions may have keys that are not below.
complete_up_to: v1.11.1-eksbuild.11

shapes:
  text: &text {type: string}
  replicas: &replicas {type: integer, minimum: 2, maximum: 1000}
  amounts: &amounts
    properties: {cpu: *text, memory: *text}
  expressions: &expressions
    items:
      properties: {key: {}, operator: {}, values: {}}
  selector: &selector
    properties: {matchLabels: {}, matchExpressions: *expressions}
  node_term: &node_term
    properties: {matchExpressions: *expressions, matchFields: *expressions}
  pod_term: &pod_term
    properties:
      labelSelector: *selector
      namespaceSelector: *selector
      namespaces: {}
      topologyKey: {}
      matchLabelKeys: {}
      mismatchLabelKeys: {}
  pod_affinity: &pod_affinity
    properties:
      requiredDuringSchedulingIgnoredDuringExecution: {type: array, items: *pod_term}
      preferredDuringSchedulingIgnoredDuringExecution:
        type: array
        items:
          properties: {weight: {}, podAffinityTerm: *pod_term}

# JSON Schema, in which an object that lists properties has no others.
schema:
  properties:
    affinity:
      type: [object, "null"]
      properties:
        nodeAffinity:
          properties:
            requiredDuringSchedulingIgnoredDuringExecution:
              properties:
                nodeSelectorTerms: {type: array, items: *node_term}
            preferredDuringSchedulingIgnoredDuringExecution:
              items:
                properties: {weight: {}, preference: *node_term}
        podAffinity: *pod_affinity
        podAntiAffinity: *pod_affinity
    autoScaling:
      type: object
      required: [enabled]
      properties:
        enabled: {type: boolean}
        minReplicas: *replicas
        maxReplicas: *replicas
    computeType: *text
    corefile: *text
    nodeSelector: {}
    podAnnotations: {}
    podLabels: {}
    podDisruptionBudget:
      type: object
      properties:
        enabled: {type: boolean}
        minAvailable: {}
        maxUnavailable: {}
    replicaCount: {type: integer}
    resources:
      type: object
      properties: {requests: *amounts, limits: *amounts}
    tolerations:
      type: array
      items:
        properties: {key: {}, operator: {}, value: {}, effect: {}, tolerationSeconds: {}}
    topologySpreadConstraints:
      type: array
      items:
        properties:
          maxSkew: {}
          minDomains: {}
          topologyKey: {}
          whenUnsatisfiable: {}
          labelSelector: *selector
          matchLabelKeys: {}
          nodeAffinityPolicy: {}
          nodeTaintsPolicy: {}

# The parts of the add-on's Deployment that matter here, when no value is set.
deployment:
  kind: Deployment
  metadata: {name: coredns, namespace: kube-system}
  spec:
    replicas: 2
    strategy:
      rollingUpdate: {maxUnavailable: 1}
    template:
      metadata:
        labels: {k8s-app: kube-dns, eks.amazonaws.com/component: coredns}
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector: {matchLabels: {k8s-app: kube-dns}}
                topologyKey: kubernetes.io/hostname
        containers:
        - name: coredns
          resources:
            requests: {cpu: 100m, memory: 70Mi}
            limits: {memory: 170Mi}
