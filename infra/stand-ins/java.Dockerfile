ARG BASE
FROM $BASE
ENV JAVA_HOME=/opt/java/openjdk PATH=/opt/java/openjdk/bin:$PATH
COPY jvm $JAVA_HOME
