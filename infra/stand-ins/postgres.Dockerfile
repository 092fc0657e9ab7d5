# For postgres:16-alpine, with Debian's version of Postgres.
ARG BASE
FROM $BASE
ENV PGDATA=/var/lib/postgresql/data
COPY postgres-entrypoint.sh /usr/local/bin/docker-entrypoint.sh
RUN ln -s /usr/lib/postgresql/*/bin/* /usr/local/bin/ && mkdir /docker-entrypoint-initdb.d \
  && install -d -o postgres -g postgres -m 1777 $PGDATA /var/run/postgresql
VOLUME $PGDATA
EXPOSE 5432
STOPSIGNAL SIGINT
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]
