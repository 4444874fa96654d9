# Alert rules for the metrics of `snug serve`. Scrape it with honor_labels: true.
# Leaving out `instance` and `pod` keeps an alert the same when snug's pod is replaced.
groups:
  - name: snug
    rules:
      - alert: SnugContainerInDanger
        expr: max without (instance, pod) (snug_container_in_danger) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A container is being hurt by its resources, or is about to be.
          description: >-
            Container {{ $labels.container }} of {{ $labels.namespace }}/{{ $labels.workload }} is in
            danger. snug's page has the cause and the numbers to set.

      - alert: SnugStale
        expr: time() - max without (instance, pod) (snug_last_refresh_timestamp_seconds) > 3600
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: snug's refreshes are failing.
          description: Its advice is {{ $value | humanizeDuration }} old. Its log has the cause.

      - alert: SnugAbsent
        expr: absent(snug_last_refresh_timestamp_seconds)
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Prometheus has no advice from snug.
          description: snug is down, has no result yet, or refuses Prometheus's login.

      - alert: SnugWaste
        expr: -sum without (instance, pod, workload_kind, workload, container) (snug_monthly_change) > 100
        for: 6h
        labels:
          severity: info
        annotations:
          summary: A namespace pays for requests that it does not use.
          description: >-
            snug's advice saves {{ $value | printf "%.0f" }} {{ $labels.currency }} a month in
            {{ $labels.namespace }}.

      # These two are for containers that snug knows no price for.
      - alert: SnugCpuWaste
        expr: |
          sum without (instance, pod, workload_kind, workload, container) (
            (snug_current_request{resource="cpu"} - snug_suggested_request)
            * ignoring (resource, unit)
            (snug_container_replicas unless ignoring (currency) snug_monthly_change)
          ) > 4
        for: 6h
        labels:
          severity: info
        annotations:
          summary: A namespace requests CPU that it does not use.
          description: snug's advice frees {{ $value | printf "%.1f" }} cores in {{ $labels.namespace }}.

      - alert: SnugMemoryWaste
        expr: |
          sum without (instance, pod, workload_kind, workload, container) (
            (snug_current_request{resource="memory"} - snug_suggested_request)
            * ignoring (resource, unit)
            (snug_container_replicas unless ignoring (currency) snug_monthly_change)
          ) > 16 * 1024^3
        for: 6h
        labels:
          severity: info
        annotations:
          summary: A namespace requests memory that it does not use.
          description: snug's advice frees {{ $value | humanize1024 }}B in {{ $labels.namespace }}.
