# docker build -t terrane .
# docker run -p 127.0.0.1:7777:7777/udp -v terrane-data:/data terrane --open
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages come first, so that a change to the source does not install them again.
COPY dev ./
RUN ./dev deps
COPY . .
RUN cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
    && cmake --build build \
    && cmake --install build --prefix /install --strip

FROM ${BASE}
# Any uid may use a new volume, since orchestrators choose their own.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libcsv3 \
        libenet7 libjansson4 liblmdb0 liblua5.4-0 libmicrohttpd12 libmsgpackc2 libpng16-16 \
        libssl3 libtiff6 libuv1 libxxhash0 libzstd1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin terrane \
    && install -d -o terrane -g terrane -m 1777 /data
COPY --from=build /install /usr/local

USER 10001:10001
WORKDIR /data
VOLUME /data
ENV TERRANE_DATA=/data TERRANE_ADMIN=/data/admin.sock TERRANE_LISTEN=0.0.0.0:7777
EXPOSE 7777/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["terrane-admin", "status"]
ENTRYPOINT ["terrane-server"]
