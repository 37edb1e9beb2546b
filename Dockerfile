# docker build -t terrane .
# docker run -p 127.0.0.1:7777:7777/udp -v terrane-data:/data terrane --open
# docs/operations.md has the rest.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages come first, so that a change to the source does not install them again.
COPY dev ./
RUN ./dev deps
COPY . .
RUN cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
    && cmake --build build --target server-component \
    && cmake --install build --component server --prefix /install --strip
# The packages of the libraries that the programs name, to link or to load. They differ from one base to the next.
RUN grep -aohE 'lib[a-z0-9.+-]+\.so(\.[0-9]+)+' /install/bin/* | sed 's|^|*/|' | xargs dpkg -S | cut -d: -f1 | sort -u \
    >/libraries

FROM ${BASE}
COPY --from=build /libraries /usr/local/share/terrane/libraries
# Any uid may use a new volume, since orchestrators choose their own.
RUN apt-get update \
    && xargs -a /usr/local/share/terrane/libraries apt-get install -y --no-install-recommends --no-upgrade \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /var/cache/debconf/*-old /var/lib/dpkg/*-old \
    && useradd --uid 10001 --user-group --no-create-home --no-log-init --home-dir /data --shell /usr/sbin/nologin terrane \
    && install -d -o terrane -g terrane -m 1777 /data /backups
COPY --from=build /install/bin /usr/local/bin
COPY --from=build /install/share/terrane /usr/local/share/terrane

USER 10001:10001
WORKDIR /data
VOLUME /data
ENV TERRANE_DATA=/data TERRANE_LISTEN=0.0.0.0:7777
EXPOSE 7777/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["terrane-admin", "--timeout", "4", "health"]
ENTRYPOINT ["terrane-server"]
