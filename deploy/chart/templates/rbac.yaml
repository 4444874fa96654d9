{{- $account := include "snug.serviceAccount" . }}
{{- $name := include "snug.globalName" . }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
{{ include "snug.metadata" (dict "top" . "name" $account "annotations" .Values.serviceAccount.annotations) }}
{{- end }}
{{- if .Values.rbac.create }}
{{- include "snug.grant" (dict "top" . "account" $account "name" $name "namespace" "" "rules" (include "snug.clusterRules" .)) }}
{{- range .Values.namespaces }}
{{- include "snug.grant" (dict "top" $ "account" $account "name" $name "namespace" . "rules" (include "snug.namespaceRules" $)) }}
{{- end }}
{{- if include "snug.writes" . }}
{{- include "snug.grant" (dict "top" . "account" $account "name" (print $name ":lease") "namespace" .Release.Namespace "rules" (include "snug.leaseRules" .)) }}
{{- end }}
{{- if or (not .Values.namespaces) (has "kube-system" .Values.namespaces) }}
{{- include "snug.grant" (dict "top" . "account" $account "name" (print $name ":dns") "namespace" "kube-system" "rules" (include "snug.dnsRules" .)) }}
{{- end }}
{{- end }}
