# For `promtool test rules`.
rule_files: [../../deploy/chart/monitoring/alerts.yaml]
evaluation_interval: 5m
tests:
  - name: danger must last, and outlives snug's pod
    interval: 5m
    input_series:
      - series: snug_container_in_danger{pod="old", namespace="shop", workload="api", container="app"}
        values: 0 1 1 stale
      - series: snug_container_in_danger{pod="new", namespace="shop", workload="api", container="app"}
        values: _ _ _ 1 1 0
      - series: snug_container_in_danger{pod="new", namespace="shop", workload="web", container="app"}
        values: 0x6
    alert_rule_test:
      - {eval_time: 15m, alertname: SnugContainerInDanger}
      - eval_time: 20m
        alertname: SnugContainerInDanger
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: api, container: app}
            exp_annotations:
              summary: A container is being hurt by its resources, or is about to be.
              description: Container app of shop/api is in danger. snug's page has the cause and the numbers to set.
      - {eval_time: 25m, alertname: SnugContainerInDanger}

  - name: refreshes work for two hours and fail for two, and then snug is gone
    interval: 5m
    input_series:
      - series: snug_last_refresh_timestamp_seconds{job="snug", instance="a"}
        values: 0+300x24 7200x23 stale
    alert_rule_test:
      - {eval_time: 3h, alertname: SnugStale}
      - eval_time: 3h30m
        alertname: SnugStale
        exp_alerts:
          - exp_labels: {severity: warning, job: snug}
            exp_annotations:
              summary: snug's refreshes are failing.
              description: Its advice is 1h 30m 0s old. Its log has the cause.
      - {eval_time: 4h20m, alertname: SnugAbsent}
      - eval_time: 4h40m
        alertname: SnugAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prometheus has no advice from snug.
              description: snug is down, has no result yet, or refuses Prometheus's login.

  - name: a namespace's savings add up, and its raises count against them
    interval: 5m
    input_series:
      - {series: 'snug_monthly_change{namespace="shop", workload="a", currency="USD"}', values: -70x80}
      - {series: 'snug_monthly_change{namespace="shop", workload="b", currency="USD"}', values: -60x80}
      - {series: 'snug_monthly_change{namespace="data", workload="a", currency="USD"}', values: -150x80}
      - {series: 'snug_monthly_change{namespace="data", workload="b", currency="USD"}', values: 400x80}
    alert_rule_test:
      - {eval_time: 5h, alertname: SnugWaste}
      - eval_time: 6h
        alertname: SnugWaste
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, currency: USD}
            exp_annotations:
              summary: A namespace pays for requests that it does not use.
              description: snug's advice saves 130 USD a month in shop.

  - name: with no price, requests count by replicas, and only where there is advice
    interval: 5m
    input_series:
      - {series: 'snug_container_replicas{namespace="shop", workload="a"}', values: 10x80}
      - {series: 'snug_current_request{namespace="shop", workload="a", resource="cpu", unit="core"}', values: 1x80}
      - {series: 'snug_suggested_request{namespace="shop", workload="a", resource="cpu", unit="core"}', values: 0.5x80}
      - {series: 'snug_current_request{namespace="shop", workload="a", resource="memory", unit="byte"}', values: 3221225472x80}
      - {series: 'snug_suggested_request{namespace="shop", workload="a", resource="memory", unit="byte"}', values: 1073741824x80}
      - {series: 'snug_container_replicas{namespace="shop", workload="no-advice"}', values: 10x80}
      - {series: 'snug_current_request{namespace="shop", workload="no-advice", resource="cpu", unit="core"}', values: 9x80}
      - {series: 'snug_container_replicas{namespace="priced", workload="a"}', values: 10x80}
      - {series: 'snug_current_request{namespace="priced", workload="a", resource="cpu", unit="core"}', values: 9x80}
      - {series: 'snug_suggested_request{namespace="priced", workload="a", resource="cpu", unit="core"}', values: 1x80}
      - {series: 'snug_monthly_change{namespace="priced", workload="a", currency="USD"}', values: -900x80}
    alert_rule_test:
      - eval_time: 6h
        alertname: SnugCpuWaste
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop}
            exp_annotations:
              summary: A namespace requests CPU that it does not use.
              description: snug's advice frees 5.0 cores in shop.
      - eval_time: 6h
        alertname: SnugMemoryWaste
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop}
            exp_annotations:
              summary: A namespace requests memory that it does not use.
              description: snug's advice frees 20GiB in shop.
