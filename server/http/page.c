/* The map's files, which the build turns into C. */
#include <string.h>

#include "embedded.h"
#include "http_request.h"

extern const embedded_file page_files[];
extern const size_t page_file_count;

static const char *type_of(const char *name) {
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending != NULL && i < COUNT_OF(types); i++) {
        if (strcmp(ending, types[i][0]) == 0) {
            return types[i][1];
        }
    }
    return HTTP_TEXT;
}

void http_serve_page(http_request *request) {
    const char *name = strcmp(request->path, "/") == 0 ? "index.html" : request->path + (*request->path == '/');
    for (const embedded_file *file = page_files; file < page_files + page_file_count; file++) {
        if (strcmp(file->name, name) == 0) {
            request->type = type_of(name);
            buffer_append(&request->body, file->bytes.data, file->bytes.size);
            return;
        }
    }
    http_refuse(request, MHD_HTTP_NOT_FOUND, "there is nothing here; try /, /healthz, /readyz or /metrics");
}
