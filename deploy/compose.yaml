# From the project's root, with the settings and POSTGRES_PASSWORD in .env:
#   docker compose --env-file .env -f deploy/compose.yaml up --build --detach
name: countersign

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: ../.env
    environment:
      # The password is kept out of the URL, where some characters would need escaping.
      DATABASE_URL: postgresql://countersign@postgres/countersign
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?add it to .env}
      BOT_DATA_DIR: /data
      BOT_METRICS_LISTEN: 0.0.0.0:9464
    # For webhooks, set BOT_LISTEN=0.0.0.0:8080 in .env and publish it to your proxy:
    # ports: ["127.0.0.1:8080:8080"]
    volumes:
      - data:/data
      # The rest is read-only. uvx keeps its packages here, and ssh its keys and known hosts.
      - home:/home/countersign
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 9464); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
      interval: 30s
      timeout: 5s
      start_period: 30s
    # Keep it 15 s above BOT_SHUTDOWN_GRACE.
    stop_grace_period: 45s
    restart: unless-stopped
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that sets the database up answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=countersign]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  home:
  postgres:
