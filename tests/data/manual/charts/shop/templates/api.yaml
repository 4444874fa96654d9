apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      containers:
        - name: app
          image: app
          resources: {{- toYaml .Values.resources | nindent 12 }}
