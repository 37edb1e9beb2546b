if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Assertions stay on in every build: a crash loses nothing, while a broken invariant could be stored.
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELWITHDEBINFO "${CMAKE_C_FLAGS_RELWITHDEBINFO}")

add_compile_definitions(_GNU_SOURCE TERRANE_VERSION="${PROJECT_VERSION}")
# Without fused multiply-add, a timed value has the same bits on every processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -ffp-contract=off)
if(TERRANE_WERROR)
    add_compile_options(-Werror)
endif()
if(TERRANE_SANITIZE)
    add_compile_options(-fsanitize=${TERRANE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TERRANE_SANITIZE})
    add_compile_definitions(TERRANE_SANITIZED=1)
else()
    add_compile_definitions(TERRANE_SANITIZED=0)
endif()

# Inlining across files saves a busy server a tenth of its time. The objects hold plain code too, so that the tests and
# the client library link quickly.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT TERRANE_SANITIZE)
    add_compile_options(-flto -ffat-lto-objects)
    add_link_options($<IF:$<BOOL:$<TARGET_PROPERTY:TERRANE_IS_HOT>>,-flto=auto,-fno-lto>)
endif()
