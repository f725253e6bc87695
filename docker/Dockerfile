# A stock Pig, with Java and with Python 3 for streaming. `pigkit pig --docker -version` builds it, and puts
# the pinned jars into jars/ for that. Any base that has Debian 12's packages will do.
ARG BASE=debian:12.11-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        libnss-wrapper openjdk-17-jre-headless python3 tzdata \
    && rm -rf /var/lib/apt/lists/*

COPY jars /opt/pig/lib
COPY entrypoint pig /usr/local/bin/
ENV LC_ALL=C.UTF-8
WORKDIR /work
ENTRYPOINT ["entrypoint"]
CMD ["pig", "-x", "local"]
