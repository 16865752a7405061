# docker build -t mpisim .
# The image is for the processor that builds it, x86-64 or AArch64.
FROM debian:12 AS build
COPY . /mpisim
RUN /mpisim/scripts/package

FROM debian:12
RUN --mount=from=build,source=/mpisim,target=/mpisim /mpisim/scripts/install /mpisim/build/packages/*.deb
RUN useradd --create-home --shell /bin/bash student
ENV PATH=/opt/mpisim/bin:$PATH
USER student
WORKDIR /work
