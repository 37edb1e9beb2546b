# Two zones, each with a standby, on three NATS nodes. docs/operations.md says how to start it.
name: terrane-cluster

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-nats: &nats
  <<: *confined
  image: nats:2.10.27
  command: [--config, /etc/nats.conf]
  configs: [{source: nats, target: /etc/nats.conf}]

x-nats-environment: &nats-environment
  NATS_PASSWORD: ${NATS_PASSWORD:?put it in .env}
  NATS_ROUTES: >-
    ["nats://route:${NATS_PASSWORD}@nats-1:6222", "nats://route:${NATS_PASSWORD}@nats-2:6222",
    "nats://route:${NATS_PASSWORD}@nats-3:6222"]

x-server: &server
  <<: *confined
  image: terrane
  build: ../..
  stop_grace_period: 10s
  depends_on: [nats-1, nats-2, nats-3]
  secrets: [token.key, map.password]

x-server-environment: &server-environment
  TERRANE_CLUSTER: "nats://terrane:${NATS_PASSWORD}@nats-1,nats://terrane:${NATS_PASSWORD}@nats-2,\
    nats://terrane:${NATS_PASSWORD}@nats-3"
  TERRANE_WORLD: /world
  TERRANE_TOKEN_KEY_FILE: /run/secrets/token.key
  TERRANE_HTTP: 0.0.0.0:8080
  TERRANE_HTTP_PASSWORD_FILE: /run/secrets/map.password

services:
  nats-1:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-1}
    volumes: ["nats-1:/data"]

  nats-2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-2}
    volumes: ["nats-2:/data"]

  nats-3:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-3}
    volumes: ["nats-3:/data"]

  west-1:
    <<: *server
    environment: {<<: *server-environment, TERRANE_ZONE: west, TERRANE_ADVERTISE: "${PUBLIC_HOST:-127.0.0.1}:7777"}
    ports: ["7777:7777/udp", "127.0.0.1:8080:8080"]
    volumes: ["west-1:/data", "./world:/world:ro"]

  west-2:
    <<: *server
    environment: {<<: *server-environment, TERRANE_ZONE: west, TERRANE_ADVERTISE: "${PUBLIC_HOST:-127.0.0.1}:7778"}
    ports: ["7778:7777/udp", "127.0.0.1:8081:8080"]
    volumes: ["west-2:/data", "./world:/world:ro"]

  east-1:
    <<: *server
    environment: {<<: *server-environment, TERRANE_ZONE: east, TERRANE_ADVERTISE: "${PUBLIC_HOST:-127.0.0.1}:7779"}
    ports: ["7779:7777/udp", "127.0.0.1:8082:8080"]
    volumes: ["east-1:/data", "./world:/world:ro"]

  east-2:
    <<: *server
    environment: {<<: *server-environment, TERRANE_ZONE: east, TERRANE_ADVERTISE: "${PUBLIC_HOST:-127.0.0.1}:7780"}
    ports: ["7780:7777/udp", "127.0.0.1:8083:8080"]
    volumes: ["east-2:/data", "./world:/world:ro"]

configs:
  nats: {file: nats.conf}

secrets:
  token.key: {file: ../secrets/token.key}
  map.password: {file: ../secrets/map.password}

volumes: {nats-1: {}, nats-2: {}, nats-3: {}, west-1: {}, west-2: {}, east-1: {}, east-2: {}}
