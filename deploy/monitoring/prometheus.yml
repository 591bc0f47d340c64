# For a Prometheus on the compose file's network. Each name stands for all replicas of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: godwit
    dns_sd_configs:
      - names: [gateway, dispatcher, scheduler, attempt-ledger, endpoint-health, replay, notifier]
        type: A
        port: 7402
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
