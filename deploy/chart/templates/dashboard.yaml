{{- with .Values.dashboard }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "snug.metadata" (dict "top" $ "name" (print (include "snug.name" $) "-grafana") "labels" .labels "annotations" .annotations) }}
data:
  snug.json: |
    {{- $.Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
