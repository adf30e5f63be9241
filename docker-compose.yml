# callbackd and all that it needs, on one machine. Every port is published on loopback only. See docs/deploying.md.
name: callbackd

services:
  callbackd:
    build: .
    environment:
      CALLBACKD_KAFKA_BROKERS: kafka:19092
      CALLBACKD_MONGODB_URL: mongodb://mongodb:27017/callbackd?replicaSet=callbackd
      CALLBACKD_SCHEMA_REGISTRY_URL: http://schema-registry:8081
      CALLBACKD_API_KEY: ${CALLBACKD_API_KEY:-local-trial-key}
      CALLBACKD_ENCRYPTION_KEY: ${CALLBACKD_ENCRYPTION_KEY:?make one with `openssl rand -base64 32`, and keep it in .env}
      CALLBACKD_ALLOW_NETWORKS: ${CALLBACKD_ALLOW_NETWORKS:-}
    ports: ['127.0.0.1:8080:8080']
    extra_hosts: ['host.docker.internal:host-gateway']
    depends_on:
      kafka: { condition: service_healthy }
      mongodb: { condition: service_healthy }
      schema-registry: { condition: service_healthy }
    # The health check is the image's own. Attempts in flight finish within 75 s.
    stop_grace_period: 80s
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ['127.0.0.1:9092:9092']
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, 'kafka:19092']
      interval: 15s
      timeout: 15s
      start_period: 60s
    restart: unless-stopped

  mongodb:
    image: mongo:8.0
    command: [--replSet, callbackd, --bind_ip_all]
    volumes: ['mongodb:/data/db']
    healthcheck:
      # The first check forms the replica set, and a later one finds its primary.
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - |
          if (!db.hello().setName) rs.initiate({ _id: 'callbackd', members: [{ _id: 0, host: 'mongodb:27017' }] });
          quit(db.hello().isWritablePrimary ? 0 : 1);
      interval: 10s
      timeout: 10s
      start_period: 60s
    restart: unless-stopped

  schema-registry:
    image: confluentinc/cp-schema-registry:8.0.0
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:19092
    ports: ['127.0.0.1:8081:8081']
    depends_on:
      kafka: { condition: service_healthy }
    healthcheck:
      test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/8081']
      interval: 10s
      start_period: 60s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    ports: ['127.0.0.1:9090:9090']
    volumes: ['./deploy/prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro']
    configs: [{ source: prometheus, target: /etc/prometheus/prometheus.yml }]
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:9090/-/ready']

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/callbackd.json
    ports: ['127.0.0.1:3000:3000']
    volumes: ['./deploy/grafana/dashboard.json:/etc/grafana/callbackd.json:ro']
    configs: [{ source: grafana-datasource, target: /etc/grafana/provisioning/datasources/prometheus.yaml }]
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:3000/api/health']

configs:
  prometheus:
    content: |
      global: { scrape_interval: 15s, evaluation_interval: 15s }
      rule_files: [alerts.yaml]
      scrape_configs:
        - job_name: callbackd
          static_configs: [{ targets: ['callbackd:8080'] }]
  grafana-datasource:
    content: |
      apiVersion: 1
      datasources:
        - { name: Prometheus, type: prometheus, access: proxy, url: 'http://prometheus:9090', isDefault: true }

volumes:
  kafka:
  mongodb:
