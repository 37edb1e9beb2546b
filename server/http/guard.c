#include "guard.h"

#include <arpa/inet.h>
#include <errno.h>
#include <openssl/crypto.h>
#include <string.h>

#include "access/key_file.h"
#include "log.h"

#define MAX_FILE_BYTES 4096
#define WRONG_PASSWORD_DELAY_MS 500
#define ADVICE "make one with: openssl rand -hex 16"

static bool is_space(uint8_t character) {
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

static slice trim(slice text) {
    while (text.size > 0 && is_space(text.data[0])) {
        text = (slice){text.data + 1, text.size - 1};
    }
    while (text.size > 0 && is_space(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

/* Browsers disagree on how to send anything but ASCII. */
static bool take_password(guard *door, slice password, const char *path, problem *why) {
    for (size_t i = 0; i < password.size; i++) {
        if (password.data[i] < ' ' || password.data[i] > '~') {
            return problem_set(why, "password file %s: it must hold one line of printable ASCII; " ADVICE, path);
        }
    }
    if (password.size < PASSWORD_MIN_CHARACTERS || password.size > PASSWORD_MAX_CHARACTERS) {
        return problem_set(why, "password file %s: the password must have %d to %d characters; " ADVICE, path,
                           PASSWORD_MIN_CHARACTERS, PASSWORD_MAX_CHARACTERS);
    }
    SHA256(password.data, password.size, door->digest);
    door->has_password = true;
    return true;
}

bool guard_read_password(guard *door, const char *path, problem *why) {
    FILE *file = fopen(path, "rbe");
    uint8_t bytes[MAX_FILE_BYTES];
    const size_t size = file != NULL ? fread(bytes, 1, sizeof bytes, file) : 0;
    const int error = file == NULL || ferror(file) ? errno : 0;
    if (file != NULL) {
        fclose(file);
    }
    if (error != 0) {
        return problem_set(why, "password file %s: %s", path, strerror(error));
    }
    buffer text = key_file_narrow((slice){bytes, size});
    const bool taken = take_password(door, trim(buffer_slice(&text)), path, why);
    buffer_free(&text);
    return taken;
}

static const char *header(const http_request *request, const char *name) {
    const char *value = http_header(request, name);
    return value != NULL ? value : "";
}

/* A page elsewhere can point its own name at 127.0.0.1, but its requests then still carry that name. */
static bool names_this_machine(const char *host) {
    char name[INET6_ADDRSTRLEN + 2];
    const size_t size = *host == '[' ? strcspn(host, "]") : strcspn(host, ":");
    if (size >= sizeof name) {
        return false;
    }
    snprintf(name, sizeof name, "%.*s", (int)size, host);
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1") == 0 || inet_pton(AF_INET, name, &address) == 1;
}

/* Another site may link to the map, but not set it to work. */
static bool comes_from_another_site(const http_request *request) {
    return strstr(header(request, "Sec-Fetch-Site"), "-site") != NULL && strcmp(request->path, "/") != 0;
}

static bool has_the_password(const guard *door, const http_request *request) {
    char *password = NULL, *user = MHD_basic_auth_get_username_password(request->connection, &password);
    bool is_right = false;
    if (password != NULL) {
        uint8_t digest[SHA256_DIGEST_LENGTH];
        SHA256((const uint8_t *)password, strlen(password), digest);
        is_right = CRYPTO_memcmp(digest, door->digest, sizeof digest) == 0;
    }
    if (password != NULL && !is_right) {
        log_warning("the map was asked for with a wrong password");
        uv_sleep(WRONG_PASSWORD_DELAY_MS);
    }
    MHD_free(user);
    MHD_free(password);
    return is_right;
}

bool guard_admits(const guard *door, http_request *request) {
    if (comes_from_another_site(request)) {
        return http_refuse(request, MHD_HTTP_FORBIDDEN, "only the map's own page may ask for this");
    }
    if (door->has_password) {
        return has_the_password(door, request) ||
               http_refuse(request, MHD_HTTP_UNAUTHORIZED, "the map needs its password, with any user name");
    }
    if (!request->def->address.is_loopback) {
        return http_refuse(request, MHD_HTTP_FORBIDDEN,
                           "the map shows where players are, so off loopback it needs --http-password-file");
    }
    return names_this_machine(header(request, MHD_HTTP_HEADER_HOST)) ||
           http_refuse(request, MHD_HTTP_FORBIDDEN,
                       "without --http-password-file, open the map as localhost or 127.0.0.1");
}
