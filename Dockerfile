# docker build --platform linux/amd64 -t mpisim .
FROM debian:12 AS build
COPY . /mpisim
RUN /mpisim/scripts/package

FROM debian:12
RUN --mount=from=build,source=/mpisim,target=/mpisim /mpisim/scripts/install /mpisim/build/packages/*.deb
RUN useradd --create-home --shell /bin/bash student
ENV PATH=/opt/mpisim/bin:$PATH
USER student
WORKDIR /work
