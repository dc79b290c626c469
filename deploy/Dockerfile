# From the repository's root: docker build -f deploy/Dockerfile -t foreword:0.1.0 .
FROM python:3.14-slim-trixie AS base
ENV PATH=/opt/foreword/bin:$PATH XDG_CACHE_HOME=/opt/foreword/cache

FROM base AS build
ARG EXTRAS=""
# The compiler stays in this stage.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends build-essential \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
# The versions are pinned by the lock.
# hadolint ignore=DL3013
RUN python -m venv /opt/foreword \
    && pip install --no-cache-dir --constraint requirements/lock.txt ".${EXTRAS:+[$EXTRAS]}" \
    && python -c "from foreword_loader.starter import starter_model; starter_model()" \
    && chmod -R a+rX /opt/foreword

FROM base
COPY --from=build /opt/foreword /opt/foreword
# Beyond loopback, so the server refuses to start until it is given a token or a JWT key.
ENV FOREWORD_LISTEN=0.0.0.0:50051 FOREWORD_METRICS=0.0.0.0:9090
USER 10001:10001
EXPOSE 50051 9090
ENTRYPOINT ["foreword"]
CMD ["serve"]
