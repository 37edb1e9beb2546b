#include "http_request.h"

#include <inttypes.h>

const char *http_parameter(const http_request *request, const char *name) {
    const char *value = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return value != NULL ? value : "";
}

const char *http_header(const http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool http_integer(http_request *request, const char *name, int64_t min, int64_t max, int64_t *integer_out) {
    if (words_read_integer(http_parameter(request, name), integer_out) && min <= *integer_out && *integer_out <= max) {
        return true;
    }
    problem why;
    problem_set(&why, "'%s' must be a whole number from %" PRId64 " to %" PRId64, name, min, max);
    return http_refuse(request, MHD_HTTP_BAD_REQUEST, why.text);
}

bool http_refuse(http_request *request, unsigned status, const char *text) {
    request->status = status;
    request->type = HTTP_TEXT;
    request->body.size = 0;
    buffer_print(&request->body, "%s\n", text);
    return false;
}

bool http_on_loop(http_request *request, bridge_call *call) {
    return bridge_run(request->to_loop, call) ||
           http_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping, or too busy to answer");
}
