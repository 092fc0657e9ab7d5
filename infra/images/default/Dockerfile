# The sandbox for tasks that name no image. Proctor builds it on first use and tags it with a hash of this file.
ARG BASE=node:22-bookworm-slim
FROM ${BASE}

# A base that already has the tools builds without a network.
RUN if ! { git --version && python -m pytest --version && ps --version; } >/dev/null 2>&1; then \
      apt-get update \
      && apt-get install --yes --no-install-recommends \
        ca-certificates git procps python-is-python3 python3 python3-pytest \
      && rm -rf /var/lib/apt/lists/*; \
    fi

WORKDIR /app
