# Redis, a loader, replicas and a proxy. See docs/deploy.md.
name: foreword

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-foreword: &foreword
  <<: *confined
  build: {context: .., dockerfile: deploy/Dockerfile}
  tmpfs: [/tmp]

x-redis-url: &redis-url
  FOREWORD_REDIS: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379

services:
  redis:
    <<: *confined
    image: redis:8.8-alpine
    user: redis
    command: [redis-server, /etc/redis.conf, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["./redis.conf:/etc/redis.conf:ro", "redis:/data"]
    networks: [store]
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      start_period: 2m
    restart: unless-stopped

  loader:
    <<: *foreword
    command: load ${MODEL:+/models/}${MODEL:-}
    environment: *redis-url
    volumes: ["./models:/models:ro"]
    networks: [store]
    depends_on:
      redis: {condition: service_healthy}

  replica:
    <<: *foreword
    environment:
      <<: *redis-url
      FOREWORD_MAX_REQUEST_KIB: 256
      FOREWORD_TOKEN: ${FOREWORD_TOKEN:?set it in deploy/.env}
    networks: [store, front]
    deploy:
      replicas: ${REPLICAS:-2}
    depends_on:
      loader: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9090/readyz')"]
      interval: 10s
      start_period: 30s
    restart: unless-stopped

  proxy:
    <<: *confined
    image: haproxy:3.2-alpine
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    # Loopback only, as tokens and text are in the clear. compose.tls.yaml opens it up.
    ports: ["127.0.0.1:50051:50051"]
    networks: [front]
    # HAProxy takes half as many connections.
    ulimits: {nofile: 65536}
    depends_on:
      replica: {condition: service_healthy}
    # Its usual signal waits for streams to end, and a typist's may not.
    stop_signal: SIGTERM
    restart: unless-stopped

networks:
  front:
  store: {internal: true}

volumes:
  redis:
