# Man pages, and the Debian package that `./dev package` makes. The component `server` is what an image needs.
set(programs terrane-server terrane-admin terrane-sim)
add_custom_target(server-component DEPENDS ${programs})

install(PROGRAMS ${PROJECT_SOURCE_DIR}/deploy/backup.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/terrane)
install(FILES /usr/share/doc/libjs-leaflet/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/terrane
        RENAME leaflet.copyright OPTIONAL)

# The pages come from running the programs.
if(NOT CMAKE_CROSSCOMPILING AND NOT TERRANE_SANITIZE)
    set(man ${CMAKE_CURRENT_SOURCE_DIR}/man)
    foreach(program ${programs})
        add_custom_command(
            OUTPUT ${program}.1.gz
            COMMAND ${man}/make-page.sh $<TARGET_FILE:${program}> ${program}.1
            COMMAND gzip -9nf ${program}.1
            DEPENDS ${program} ${man}/make-page.sh ${man}/help.awk ${man}/${program}.man
            VERBATIM)
        list(APPEND pages ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
    endforeach()
    add_custom_target(man-pages ALL DEPENDS ${pages})
    add_dependencies(server-component man-pages)
    install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(TERRANE_DEB)
    include(debian/package.cmake)
endif()
