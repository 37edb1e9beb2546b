#include "nats_link.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "support/memory.h"

/* A node that is frozen closes nothing, so only missed pings tell. The defaults would take minutes. */
#define PING_MS 250
#define MAX_MISSED_PINGS 3
#define CONNECT_MS 600
#define RECONNECT_PAUSE_MS 100
#define WRITE_MS 1000

const char *nats_link_error(natsStatus status) {
    if (status == NATS_INSUFFICIENT_BUFFER) {
        return "there is no connection";
    }
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    if (text == NULL || last != status) {
        return natsStatus_GetText(status);
    }
    const char *past_source = text[0] == '(' ? strstr(text, "): ") : NULL;
    const char *words = past_source != NULL ? past_source + strlen("): ") : text;
    return words[0] != '\0' ? words : natsStatus_GetText(status);
}

static void on_disconnected(natsConnection *connection, void *context) {
    (void)context;
    if (!natsConnection_IsClosed(connection)) {
        log_warning("the connection to NATS was lost");
    }
}

static void on_reconnected(natsConnection *connection, void *context) {
    (void)connection, (void)context;
    log_info("connected to NATS again");
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *context) {
    (void)subscription, (void)context;
    const char *text = NULL;
    natsConnection_GetLastError(connection, &text);
    log_warning("NATS reports: %s", status == NATS_NOT_PERMITTED && text != NULL ? text : natsStatus_GetText(status));
}

static bool set_servers(natsOptions *options, const char *urls, problem *why) {
    char *copy = memory_copy_text(urls), *rest = NULL;
    ARRAY(const char *) list = {0};
    bool is_secure = false;
    for (const char *url = strtok_r(copy, ", ", &rest); url != NULL; url = strtok_r(NULL, ", ", &rest)) {
        is_secure |= strncmp(url, "tls://", strlen("tls://")) == 0;
        array_push(&list, url);
    }
    const bool ok = list.count > 0 && natsOptions_SetServers(options, list.items, (int)list.count) == NATS_OK &&
                    (!is_secure || natsOptions_SetSecure(options, true) == NATS_OK);
    array_free(&list);
    free(copy);
    return ok || problem_set(why, "--cluster names no NATS server; expected one such as nats://127.0.0.1:4222");
}

static bool check_readable(const char *path, problem *why) {
    return path == NULL || access(path, R_OK) == 0 || problem_set(why, "cannot read '%s': %s", path, strerror(errno));
}

static bool set_security(natsOptions *options, const nats_settings *settings, problem *why) {
    if (!check_readable(settings->credentials_file, why) || !check_readable(settings->ca_file, why) ||
        !check_readable(settings->certificate_file, why) || !check_readable(settings->key_file, why)) {
        return false;
    }
    natsStatus status = NATS_OK;
    if (settings->credentials_file != NULL) {
        status = natsOptions_SetUserCredentialsFromFiles(options, settings->credentials_file, NULL);
    }
    if (status == NATS_OK && (settings->ca_file != NULL || settings->certificate_file != NULL)) {
        status = natsOptions_SetSecure(options, true);
    }
    if (status == NATS_OK && settings->ca_file != NULL) {
        status = natsOptions_LoadCATrustedCertificates(options, settings->ca_file);
    }
    if (status == NATS_OK && settings->certificate_file != NULL) {
        status = natsOptions_LoadCertificatesChain(options, settings->certificate_file, settings->key_file);
    }
    return status == NATS_OK || problem_set(why, "cannot use the files for NATS: %s", nats_link_error(status));
}

bool nats_link_prepare(nats_link *link, const nats_settings *settings, problem *why) {
    *link = (nats_link){0};
    if (natsOptions_Create(&link->options) != NATS_OK) {
        abort(); /* Only for lack of memory. */
    }
    natsOptions *options = link->options;
    natsOptions_SetName(options, "terrane-server");
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetNoEcho(options, true);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, MAX_MISSED_PINGS);
    natsOptions_SetTimeout(options, CONNECT_MS);
    natsOptions_SetWriteDeadline(options, WRITE_MS);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_PAUSE_MS);
    natsOptions_SetReconnectJitter(options, RECONNECT_PAUSE_MS, RECONNECT_PAUSE_MS);
    natsOptions_SetReconnectBufSize(options, 1); /* What could not be sent is stale by the time that it can. */
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetDisconnectedCB(options, on_disconnected, NULL);
    natsOptions_SetReconnectedCB(options, on_reconnected, NULL);
    natsOptions_SetErrorHandler(options, on_error, NULL);
    return set_servers(options, settings->urls, why) && set_security(options, settings, why);
}

nats_outcome nats_link_connect(nats_link *link, problem *why) {
    natsConnection *connection = NULL;
    const natsStatus status = natsConnection_Connect(&connection, link->options);
    if (status == NATS_OK) {
        link->connection = connection;
        return NATS_DONE;
    }
    const bool may_pass = status == NATS_NO_SERVER || status == NATS_TIMEOUT || status == NATS_IO_ERROR ||
                          status == NATS_CONNECTION_CLOSED || status == NATS_SYS_ERROR;
    /* The library's own words for a bad URL would repeat it. */
    problem_set(why, "cannot connect to NATS: %s",
                status == NATS_INVALID_ARG ? "--cluster is not a list of URLs" : nats_link_error(status));
    return may_pass ? NATS_LATER : NATS_REFUSED;
}

void nats_link_close(nats_link *link) {
    natsConnection_Destroy(link->connection);
    natsOptions_Destroy(link->options);
    *link = (nats_link){0};
}

jsCtx *nats_link_jetstream(const nats_link *link, int64_t patience_ms) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = patience_ms;
    jsCtx *context = NULL;
    if (natsConnection_JetStream(&context, link->connection, &options) != NATS_OK) {
        abort(); /* Only for lack of memory. */
    }
    return context;
}

uint64_t nats_link_reconnects(const nats_link *link) {
    natsStatistics *statistics = NULL;
    uint64_t reconnects = 0;
    if (natsStatistics_Create(&statistics) == NATS_OK &&
        natsConnection_GetStats(link->connection, statistics) == NATS_OK) {
        natsStatistics_GetCounts(statistics, NULL, NULL, NULL, NULL, &reconnects);
    }
    natsStatistics_Destroy(statistics);
    return reconnects;
}
