# For eclipse-temurin:21-jre, which has curl and wget, but no compiler, git or Postgres client.
ARG BASE
FROM $BASE
RUN find $JAVA_HOME/bin -type f ! -name java ! -name keytool -delete && rm /usr/bin/git /usr/bin/psql /usr/bin/pg_* \
  && useradd --uid 1000 --create-home ubuntu
