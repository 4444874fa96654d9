{{- with .Values.policy }}
apiVersion: v1
kind: ConfigMap
{{ include "snug.metadata" (dict "top" $) }}
data:
  policy.yaml: |
    {{- toYaml . | nindent 4 }}
{{- end }}
