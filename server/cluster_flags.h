/* The flags with which every command reaches NATS. */
#ifndef CLUSTER_FLAGS_H
#define CLUSTER_FLAGS_H

#include "command.h"
#include "nats_settings.h"

#define NATS_FLAG_COUNT 5

/* For a command's table, at that index and the next. */
// clang-format off
#define NATS_FLAGS(first, is_required, urls_help) \
    [first] = {"cluster", "NATS_URL", "TERRANE_CLUSTER", .required = (is_required), .help = (urls_help)}, \
    {"nats-credentials", "FILE", "TERRANE_NATS_CREDENTIALS", .help = "A .creds file to log in to NATS with."}, \
    {"nats-ca", "FILE", "TERRANE_NATS_CA", .help = "Use TLS, and trust these certificates."}, \
    {"nats-cert", "FILE", "TERRANE_NATS_CERT", .help = "A client certificate for NATS."}, \
    {"nats-key", "FILE", "TERRANE_NATS_KEY", .help = "Its private key."}
// clang-format on

/* From the values of those flags. Returns an exit code, and has said why unless it is EXIT_SUCCESS. */
int cluster_flags_read(const command_value *first, nats_settings *settings_out);

#endif
