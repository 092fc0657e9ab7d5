# Proctor itself: the API or a worker. From the repository's root: docker build --file infra/Dockerfile --tag proctor .
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /proctor
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node infra/bootstrap.mjs --build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${BASE}
RUN git --version || { apt-get update && apt-get install --yes --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/*; }
COPY --from=build /proctor /opt/proctor
RUN ln -s /opt/proctor/dist/proctor.js /usr/local/bin/proctor && install -d -o node -g node /data
ENV PROCTOR_HOME=/data/home PROCTOR_CACHE=/data/cache PROCTOR_HOST=0.0.0.0
USER node
VOLUME /data
EXPOSE 7470
ENTRYPOINT ["proctor"]
CMD ["serve", "--no-worker"]
