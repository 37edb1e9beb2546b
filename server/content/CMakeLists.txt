terrane_module(terrane_content USES terrane_base ${CSV_LIBRARY} PkgConfig::lua Threads::Threads)

set(default_world ${PROJECT_SOURCE_DIR}/worlds/default)
file(GLOB_RECURSE names RELATIVE ${default_world} CONFIGURE_DEPENDS ${default_world}/*)
list(FILTER names EXCLUDE REGEX "(^|/)\\.|~$")
list(TRANSFORM names PREPEND ${default_world}/ OUTPUT_VARIABLE files)
terrane_embed(terrane_content default_world NAMES ${names} FILES ${files})
