terrane_module(terrane_importer USES terrane_content PkgConfig::png ${CMAKE_DL_LIBS})

# libtiff is loaded by name when a TIFF is read, and not linked: see tiff_library.h.
list(GET tiff_LINK_LIBRARIES 0 tiff_link)
file(REAL_PATH ${tiff_link} tiff_file)
string(REGEX MATCH "libtiff\\.so\\.[0-9]+" tiff_soname ${tiff_file})
if(NOT tiff_soname)
    message(FATAL_ERROR "${tiff_file} is not a shared libtiff")
endif()
target_compile_definitions(terrane_importer PRIVATE TIFF_SONAME="${tiff_soname}")
target_include_directories(terrane_importer PRIVATE ${tiff_INCLUDE_DIRS})
