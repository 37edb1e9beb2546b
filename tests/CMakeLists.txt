pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
