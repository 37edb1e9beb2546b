/* How to reach NATS. */
#ifndef NATS_SETTINGS_H
#define NATS_SETTINGS_H

/* Each file may be NULL. */
typedef struct {
    const char *urls; /* With commas between them. They may hold passwords, so they are never shown. */
    const char *credentials_file, *ca_file, *certificate_file, *key_file;
} nats_settings;

#endif
