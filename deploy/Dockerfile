# From the project's root: docker build -f deploy/Dockerfile -t countersign .

FROM python:3.13-slim-trixie AS build
ARG EXTRAS=data,documents,mcp,policy,postgres,rest,stripe
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY bot bot
COPY tools tools
# uv brings `uvx`, which starts many MCP servers.
RUN python -m venv /opt/countersign && /opt/countersign/bin/pip install --no-cache-dir ".[${EXTRAS}]" uv

FROM python:3.13-slim-trixie
# ssh is for BOT_SERVICE_COMMAND. pg_dump is for `countersign backup`, and must be no older than compose.yaml's server.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openssh-client postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home countersign \
    && install -d -o countersign -g countersign -m 700 /data
COPY --from=build /opt/countersign /opt/countersign
ENV PATH=/opt/countersign/bin:$PATH BOT_DATA_DIR=/data
USER 10001:10001
WORKDIR /home/countersign
VOLUME /data
ENTRYPOINT ["countersign"]
