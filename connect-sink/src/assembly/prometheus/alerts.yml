# Alerts on the metrics of jmx-exporter.yml. The thresholds suit the default intervals: a minute between offset commits,
# between snapshots, and between uploads.
groups:
  - name: backspool
    rules:
      - alert: BackspoolNotRunning
        expr: count by (connector) (last_over_time(backspool_store_free_bytes[1d])) unless count by (connector) (backspool_store_free_bytes)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No task of {{ $labels.connector }} is running, or its workers cannot be scraped."
          description: "Look at the connector's status. If it was deleted on purpose, this ends within a day."

      - alert: BackspoolTaskFailed
        expr: kafka_connect_task_status{status="failed"} and on (connector) last_over_time(backspool_store_free_bytes[1d])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Task {{ $labels.task }} of {{ $labels.connector }} has failed."
          description: "The trace in the connector's status has the reason. Fix it, and restart the task."

      - alert: BackspoolPartitionsPaused
        expr: backspool_store_paused_partitions > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions of {{ $labels.connector }} wait for a lock or the disk."
          description: "They are not being archived, though Connect shows RUNNING. The worker's log has the cause."

      - alert: BackspoolNotSyncing
        expr: max without (topic, partition) (backspool_partition_last_sync_age_seconds) > 180
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A partition of {{ $labels.connector }} has not been synced for {{ $value | humanizeDuration }}."
          description: "The task or the disk hangs, or the connector is paused. Read the worker's log, and take a thread dump."

      - alert: BackspoolDiskFillsUp
        expr: predict_linear(backspool_store_free_bytes[6h], 86400) < 0 or backspool_store_free_bytes < 1e9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The store of {{ $labels.connector }} has less than 1 GB left, or will be full within a day."
          description: "Add space, or set store.max.bytes, retention.ms or retention.bytes."

      - alert: BackspoolOverBudget
        expr: backspool_store_over_budget_bytes > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The store of {{ $labels.connector }} cannot be kept within store.max.bytes."
          description: "Spared topics fill it, and all others lose their records; or another writer has no budget. The worker's log says which."

      # Kafka Streams trims its repartition topics as soon as it has processed them, so gaps are normal there.
      - alert: BackspoolGap
        expr: backspool_partition_gaps{topic!~"(?i).+-(repartition|subscription-(registration|response)(-[0-9]+)?-topic)"} > min_over_time(backspool_partition_gaps[1h])
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topic }}-{{ $labels.partition }} has a new gap."
          description: "The source dropped records before they were archived, or the sink rejected some. backspool ls shows the offsets."

      - alert: BackspoolNewGeneration
        expr: backspool_partition_generation > min_over_time(backspool_partition_generation[1h])
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topic }}-{{ $labels.partition }} was recreated or truncated."
          description: "Check that it was meant. The old records stay."

      - alert: BackspoolCleanerFails
        expr: increase(backspool_store_cleaner_errors_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Retention or compaction fails in the store of {{ $labels.connector }}."
          description: "Read the worker's log, and run backspool verify."

      - alert: BackspoolUploadBehind
        expr: backspool_store_upload_lag_seconds > 600
        labels: {severity: critical}
        annotations:
          summary: "The bucket of {{ $labels.connector }} is {{ $value | humanizeDuration }} behind."
          description: "The newer records are only in Kafka and on the worker's disk, which cannot shed them. The worker's log has the cause."

      - alert: BackspoolUploadsFail
        expr: increase(backspool_store_upload_errors_total[3m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Uploads of {{ $labels.connector }} keep failing."
          description: "Archiving goes on locally. The worker's log has the cause. Check remote.url, the credentials and their policy."

      - alert: BackspoolSnapshotTooOld
        expr: backspool_last_snapshot_age_seconds > 600
        labels: {severity: critical}
        annotations:
          summary: "The last good snapshot of {{ $labels.connector }} is {{ $value | humanizeDuration }} old."
          description: "A restore would put consumer groups back that far. The worker's log has the cause."

      - alert: BackspoolSnapshotsFail
        expr: increase(backspool_snapshot_errors_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "Snapshots of {{ $labels.connector }} fail, or are incomplete."
          description: "The worker's log has the cause. Check source.admin.* and its user's ACLs."

      - alert: BackspoolTopicIdLookupsFail
        expr: increase(backspool_topic_id_errors_total[15m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} cannot look up the IDs of its topics."
          description: "Meanwhile only their records show whether they are recreated. The worker's log has the cause."
