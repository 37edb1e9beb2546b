#include <openssl/crypto.h>

#include "commands.h"
#include "support/allocator.h"
#include "support/memory.h"

int main(int argc, char **argv) {
    allocator_drop_thread_caches(argv);
    /* The NATS library's threads may still be closing a TLS connection at exit, so OpenSSL must not tear down then. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    static const command *const commands[] = {&serve_command,  &check_command,  &import_command, &token_command,
                                              &backup_command, &verify_command, &export_command, &import_data_command,
                                              &split_command,  &gather_command};
    return command_main(commands, COUNT_OF(commands), argc, argv);
}
