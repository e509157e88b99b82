# Rules for Prometheus's JMX exporter, as the agent of a Connect worker. To add them to a file that you have already,
# put them before any rule that matches everything.
#
# JMX quotes a connector's name if it has one of , = : " * ? in it, and puts a backslash before the last three. The five
# groups in each pattern take away the quotes and up to four backslashes.
includeObjectNames:
  - "io.backspool:*"
  - "kafka.connect:type=connector-task-metrics,*"
rules:
  # Partitions
  - pattern: '^io\.backspool<type=partition, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?, topic=(?<topic>[\w.-]+), partition=(?<partition>\d+)><>(?<name>[a-z-]+)-total:'
    name: backspool_partition_${name}_total
    type: COUNTER
    labels: &partition {connector: "$1$2$3$4$5", topic: "${topic}", partition: "${partition}"}
  - pattern: '^io\.backspool<type=partition, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?, topic=(?<topic>[\w.-]+), partition=(?<partition>\d+)><>(?<name>last-sync-age|last-timestamp|upload-lag)(?:-ms)?:'
    name: backspool_partition_${name}_seconds
    type: GAUGE
    valueFactor: 0.001
    labels: *partition
  - pattern: '^io\.backspool<type=partition, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?, topic=(?<topic>[\w.-]+), partition=(?<partition>\d+)><>(?<name>[a-z-]+):'
    name: backspool_partition_${name}
    type: GAUGE
    labels: *partition

  # The store
  - pattern: '^io\.backspool<type=store, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?><>(?<name>[a-z-]+)-total:'
    name: backspool_store_${name}_total
    type: COUNTER
    labels: &connector {connector: "$1$2$3$4$5"}
  - pattern: '^io\.backspool<type=store, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?><>(?<name>oldest-timestamp|upload-lag)(?:-ms)?:'
    name: backspool_store_${name}_seconds
    type: GAUGE
    valueFactor: 0.001
    labels: *connector
  - pattern: '^io\.backspool<type=store, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?><>(?<name>[a-z-]+):'
    name: backspool_store_${name}
    type: GAUGE
    labels: *connector

  # Snapshots and topic IDs
  - pattern: '^io\.backspool<type=snapshots, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?><>(?<name>[a-z-]+)-total:'
    name: backspool_${name}_total
    type: COUNTER
    labels: *connector
  - pattern: '^io\.backspool<type=snapshots, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?><>(?<name>[a-z-]+)-ms:'
    name: backspool_${name}_seconds
    type: GAUGE
    valueFactor: 0.001
    labels: *connector

  # Connect's own word on each task, since a failed one has no metrics of Backspool's.
  - pattern: '^kafka\.connect<type=connector-task-metrics, connector="?([^\\]*?)(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.[^\\]*?))?(?:\\(.+?))?"?, task=(?<task>\d+)><>status: (?<status>[a-z]+)'
    name: kafka_connect_task_status
    type: GAUGE
    value: 1
    labels: {connector: "$1$2$3$4$5", task: "${task}", status: "${status}"}
