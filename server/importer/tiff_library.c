#include "tiff_library.h"

#include <dlfcn.h>

static problem last_error;

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    problem_set_list(&last_error, format, arguments);
}

const tiff_library *tiff_library_load(problem *why) {
    static tiff_library library;
    void *handle = dlopen(TIFF_SONAME, RTLD_NOW);
    bool found = handle != NULL;
#define TIFF_FIND(name) found = found && (library.name = (__typeof__(name) *)dlsym(handle, #name));
    TIFF_FUNCTIONS(TIFF_FIND)
    if (!found) {
        problem_set(why, "reading a TIFF needs libtiff to be installed: %s", dlerror());
        return NULL;
    }
    problem_set(&last_error, "its data does not fit its header");
    library.TIFFSetErrorHandler(on_error);
    library.TIFFSetWarningHandler(NULL); /* It warns of every GeoTIFF tag. */
    return &library;
}

const char *tiff_library_last_error(void) {
    return last_error.text;
}
