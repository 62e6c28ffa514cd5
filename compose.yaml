# Needs PICKWELL_ADMIN_TOKEN and POSTGRES_PASSWORD in a .env file: see docs/deployment.md.
services:
  pickwell:
    build: .
    command: ["serve", "--host", "0.0.0.0", "--workers", "2"]
    env_file: .env
    environment:
      PICKWELL_DATABASE_URL: postgresql://pickwell@database/pickwell
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      PICKWELL_ADMIN_TOKEN: ${PICKWELL_ADMIN_TOKEN:?set PICKWELL_ADMIN_TOKEN in .env}
      # The port is open to this host alone, whose proxy reaches the container from one of Docker's networks.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 40s

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: pickwell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens on the socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "pickwell"]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  database:
