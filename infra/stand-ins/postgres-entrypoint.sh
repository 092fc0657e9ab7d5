#!/usr/bin/env bash
# Does what the official image documents for its POSTGRES_ variables and /docker-entrypoint-initdb.d.
set -eo pipefail
[[ $1 != -* ]] || set -- postgres "$@"
[ "$1" = postgres ] || exec "$@"

if [ "$(id -u)" = 0 ]; then
  install -d -o postgres -g postgres -m 700 "$PGDATA"
  exec setpriv --reuid postgres --regid postgres --init-groups "$0" "$@"
fi
[ ! -s "$PGDATA/PG_VERSION" ] || exec "$@"

if [ -z "$POSTGRES_PASSWORD" ] && [ "$POSTGRES_HOST_AUTH_METHOD" != trust ]; then
  echo "A new database needs POSTGRES_PASSWORD, or POSTGRES_HOST_AUTH_METHOD=trust" >&2
  exit 1
fi
export POSTGRES_USER=${POSTGRES_USER:-postgres}
export POSTGRES_DB=${POSTGRES_DB:-$POSTGRES_USER}
sql() { PGHOST='' psql --set ON_ERROR_STOP=1 --username "$POSTGRES_USER" --dbname "$POSTGRES_DB" "$@"; }

eval 'initdb --no-sync --username "$POSTGRES_USER" --pwfile <(echo "$POSTGRES_PASSWORD")' "$POSTGRES_INITDB_ARGS"
echo "host all all all ${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}" >>"$PGDATA/pg_hba.conf"
echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"

# On the socket only, so that no client arrives before the scripts have run.
pg_ctl start --wait --options "-c listen_addresses=''"
[ "$POSTGRES_DB" = postgres ] || PGHOST='' createdb --username "$POSTGRES_USER" "$POSTGRES_DB"
for file in /docker-entrypoint-initdb.d/*; do
  case $file in
    *.sh) if [ -x "$file" ]; then "$file"; else . "$file"; fi ;;
    *.sql) sql --file "$file" ;;
    *.sql.gz) gunzip --stdout "$file" | sql ;;
  esac
done
pg_ctl stop --wait --mode fast
exec "$@"
