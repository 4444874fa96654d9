# From the root of the repository: docker build -f deploy/Dockerfile -t REGISTRY/snug:0.1.0 .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /src
COPY . .
RUN make package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build/dist,target=/dist \
    apt-get update && apt-get install -y --no-install-recommends /dist/snug_*.deb && \
    rm -rf /var/lib/apt/lists/*
USER 65532:65532
ENTRYPOINT ["snug"]
