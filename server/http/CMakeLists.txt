terrane_module(terrane_http USES terrane_admin terrane_stream PkgConfig::microhttpd PkgConfig::crypto)

# The page and the system's Leaflet are built in, so that the map needs no file and no other site.
find_path(LEAFLET_DIR leaflet.min.js PATHS /usr/share/javascript/leaflet REQUIRED
          DOC "The folder of leaflet.min.js and leaflet.css, from Debian's libjs-leaflet")
file(GLOB page CONFIGURE_DEPENDS page/*)
list(TRANSFORM page REPLACE "^.*/" "" OUTPUT_VARIABLE names)
terrane_embed(terrane_http page NAMES ${names} leaflet.min.js leaflet.css
              FILES ${page} ${LEAFLET_DIR}/leaflet.min.js ${LEAFLET_DIR}/leaflet.css)
