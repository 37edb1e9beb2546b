/* libtiff, loaded when a TIFF is read. Linked, it would bring its codecs and the C++ runtime into every running server.
 */
#ifndef TIFF_LIBRARY_H
#define TIFF_LIBRARY_H

#include <tiffio.h>

#include "problem.h"

#define TIFF_FUNCTIONS(each)                                                                                           \
    each(TIFFClose) each(TIFFFindField) each(TIFFFieldDataType) each(TIFFFieldPassCount) each(TIFFFieldReadCount)      \
        each(TIFFGetField) each(TIFFGetFieldDefaulted) each(TIFFGetStrileByteCount) each(TIFFGetStrileOffset)          \
            each(TIFFIsCODECConfigured) each(TIFFIsTiled) each(TIFFNumberOfStrips) each(TIFFNumberOfTiles)             \
                each(TIFFOpen) each(TIFFReadEncodedTile) each(TIFFReadScanline) each(TIFFScanlineSize64)               \
                    each(TIFFSetErrorHandler) each(TIFFSetWarningHandler)

#define TIFF_MEMBER(name) __typeof__(name) *name;

typedef struct {
    TIFF_FUNCTIONS(TIFF_MEMBER)
} tiff_library;

/* It stays loaded. For one thread, since libtiff's handlers are global. */
const tiff_library *tiff_library_load(problem *why);

/* Both since the last load. */
const char *tiff_library_last_error(void);
bool tiff_library_lost_a_tag(void);

#endif
