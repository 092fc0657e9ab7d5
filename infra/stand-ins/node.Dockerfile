# For node:22-bookworm-slim. As there, a copy of /usr/local is a whole Node.
ARG BASE
FROM $BASE
COPY node /usr/local/lib/conda
RUN cd /usr/local && ln -s conda/lib/node_modules lib/ && ln -s ../lib/conda/bin/node ../lib/conda/bin/npm ../lib/conda/bin/npx bin/ \
  && useradd --uid 1000 --create-home node
CMD ["node"]
