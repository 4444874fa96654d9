# Runs the snug that is on the PATH. See docs/reference/check.md.
- id: snug-check
  name: snug check
  description: Checks the requests, limits and autoscalers in Kubernetes manifests.
  entry: snug check --allow-empty
  language: system
  files: \.(ya?ml|json)$
  require_serial: true
