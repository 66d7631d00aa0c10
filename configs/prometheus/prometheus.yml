# An example for one city and two routers. Each target is a process's monitor_listen.
# `tiffin init` writes such a file for your own hosts, which also gives each job the token
# for metrics, as `authorization: { credentials_file: metrics.token }`.
# alerts.yml relies on the job names, and on each city's label.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: tiffin-cell
    # Nodes send a city label too, which would otherwise be renamed.
    honor_labels: true
    static_configs:
      - targets: ["10.0.0.11:7002", "10.0.0.12:7002", "10.0.0.13:7002"]
        # A node that is down cannot say which city it belongs to.
        labels: { city: blr }

  - job_name: tiffin-router
    static_configs:
      - targets: ["10.0.0.21:7003", "10.0.0.22:7003"]
