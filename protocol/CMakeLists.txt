file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
add_library(terrane_protocol STATIC ${sources})
# include/ is the public API. The folders beside it (such as wire/) are shared only within this repository.
target_include_directories(terrane_protocol PUBLIC include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(terrane_protocol PUBLIC
    PkgConfig::crypto PkgConfig::enet PkgConfig::msgpack PkgConfig::xxhash PkgConfig::zstd m)
set_target_properties(terrane_protocol PROPERTIES LINKER_LANGUAGE C)
