#include "tiff_library.h"

#include <dlfcn.h>
#include <string.h>

static problem last_error;
static bool lost_a_tag;

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    problem_set_list(&last_error, format, arguments);
}

/* It warns of every GeoTIFF tag, but also does no more than warn of one that lies past the file's end. */
__attribute__((format(printf, 2, 0))) static void on_warning(const char *module, const char *format,
                                                             va_list arguments) {
    if (strstr(format, "IO error")) {
        on_error(module, format, arguments);
        lost_a_tag = true;
    }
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
    lost_a_tag = false;
    library.TIFFSetErrorHandler(on_error);
    library.TIFFSetWarningHandler(on_warning);
    return &library;
}

const char *tiff_library_last_error(void) {
    return last_error.text;
}

bool tiff_library_lost_a_tag(void) {
    return lost_a_tag;
}
