find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto>=3)
pkg_check_modules(enet REQUIRED IMPORTED_TARGET libenet)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(lmdb REQUIRED IMPORTED_TARGET lmdb)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats>=3.4)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(tiff REQUIRED IMPORTED_TARGET libtiff-4>=4.1)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_search_module(lua REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54)
pkg_search_module(msgpack REQUIRED IMPORTED_TARGET msgpack-c msgpack)

find_library(CSV_LIBRARY csv REQUIRED) # It has no pkg-config file.
