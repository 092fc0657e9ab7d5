# For gradle:8.14-jdk21. Unlike that image, it already holds the dependencies that the ladder's environment fetches.
ARG BASE
FROM $BASE
ARG GRADLE_VERSION
ENV GRADLE_HOME=/opt/gradle GRADLE_VERSION=$GRADLE_VERSION
COPY gradle $GRADLE_HOME
COPY dependencies /opt/dependencies
RUN useradd --uid 1000 --create-home gradle && install -d -o gradle -g gradle -m 777 /home/gradle /home/gradle/.gradle \
  && ln -s /home/gradle/.gradle /root/.gradle && ln -s $GRADLE_HOME/bin/gradle /usr/bin/gradle
VOLUME /home/gradle/.gradle
WORKDIR /home/gradle
CMD ["gradle"]
