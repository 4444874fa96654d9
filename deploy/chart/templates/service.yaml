apiVersion: v1
kind: Service
{{ include "snug.metadata" (dict "top" . "annotations" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "snug.selector" . | nindent 4 }}
  ports:
    - name: {{ include "snug.scheme" . }}
      port: {{ .Values.service.port }}
      targetPort: web
