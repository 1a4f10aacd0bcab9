global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: laneway
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["laneway-1:8420", "laneway-2:8420"]
