# In this folder:
#   mkdir -m 700 secrets && openssl rand -hex 32 >secrets/token.key && openssl rand -hex 16 >secrets/map.password
#   docker compose up -d --build
#   docker compose --profile bots up -d    # optional; the bots leave accounts and critters in the world
name: terrane

x-terrane: &terrane
  image: terrane
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *terrane
    build: ..
    restart: unless-stopped
    stop_grace_period: 10s
    environment:
      TERRANE_TOKEN_KEY_FILE: /run/secrets/token.key
      TERRANE_HTTP: 0.0.0.0:8080
      TERRANE_HTTP_PASSWORD_FILE: /run/secrets/map.password
      # TERRANE_WORLD: /world
    ports:
      - 7777:7777/udp
      - 127.0.0.1:8080:8080
    secrets: [token.key, map.password]
    volumes:
      - data:/data
      - backups:/backups
      # - ../my-world:/world:ro

  bots:
    <<: *terrane
    profiles: [bots]
    pull_policy: never
    init: true
    depends_on:
      server: {condition: service_healthy}
    entrypoint: [terrane-sim, load, --bots, "20", --seconds, "3600"]
    command: [--server, "server:7777", --admin, /data/admin.sock, --token-key-file, /run/secrets/token.key]
    healthcheck: {disable: true}
    secrets: [token.key]
    volumes:
      - data:/data:ro

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - metrics:/prometheus

secrets:
  token.key: {file: secrets/token.key}
  map.password: {file: secrets/map.password}

volumes:
  data:
  backups:
  metrics:
