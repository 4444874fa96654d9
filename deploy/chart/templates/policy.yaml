{{- with .Values.policy }}
apiVersion: v1
kind: ConfigMap
{{ include "snug.metadata" (dict "top" $) }}
data:
  policy.yaml: |
    {{- merge (deepCopy .) (dict "version" 1) | toYaml | nindent 4 }}
{{- end }}
