#include "web.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint16_t web_port(server_process *server) {
    const char *address = json_string_value(json_object_get(server_ask(server, "status"), "http"));
    return (uint16_t)strtol(strchr(address, ':') + 1, NULL, 10);
}

int web_send(uint16_t port, const char *method, const char *path, const char *headers, const char *body) {
    const struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct timeval patience = {.tv_sec = PROCESS_PATIENCE_MS / 1000};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    assert_int_equal(connect(fd, (const struct sockaddr *)&address, sizeof address), 0);
    buffer text = {0};
    buffer_print(&text, "%s %s HTTP/1.1\r\n%sConnection: close\r\n", method, path,
                 headers != NULL ? headers : "Host: localhost\r\n");
    if (body != NULL) {
        buffer_print(&text, "Content-Length: %zu\r\n", strlen(body));
    }
    buffer_print(&text, "\r\n%s", body != NULL ? body : "");
    assert_int_equal(send(fd, text.data, text.size, MSG_NOSIGNAL), text.size);
    buffer_free(&text);
    return fd;
}

web_reply web_receive(int fd) {
    buffer text = {0};
    char piece[16384];
    for (ssize_t size; (size = read(fd, piece, sizeof piece)) > 0;) {
        buffer_append(&text, piece, (size_t)size);
    }
    close(fd);
    buffer_append(&text, "", 1);
    char *whole = (char *)text.data;
    testing_assert_contains(whole, "\r\n\r\n");
    const size_t start = (size_t)(strstr(whole, "\r\n\r\n") - whole) + 4;
    return (web_reply){
        (int)strtol(whole + strlen("HTTP/1.1"), NULL, 10), whole, {text.data + start, text.size - 1 - start}};
}

web_reply web_request(uint16_t port, const char *method, const char *path, const char *headers) {
    return web_receive(web_send(port, method, path, headers, NULL));
}

void web_expect(uint16_t port, const char *path, const char *headers, int status, const char *part) {
    const web_reply reply = web_request(port, "GET", path, headers);
    testing_assert_contains(reply.text, part);
    assert_int_equal(reply.status, status);
    free(reply.text);
}

void web_await(uint16_t port, const char *path, int status, const char *part) {
    const int64_t deadline_ms = process_now_ms() + PROCESS_PATIENCE_MS;
    for (bool has_come = false; !has_come; process_sleep_us(50000)) {
        assert_true(process_now_ms() < deadline_ms);
        const web_reply reply = web_request(port, "GET", path, NULL);
        has_come = reply.status == status && strstr(reply.text, part) != NULL;
        free(reply.text);
    }
}
