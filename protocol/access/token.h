/* Tokens and tickets, as docs/security.md lays them out. Each gives a client a secret, and a voucher in which the same
 * secret is sealed for the server. Only the voucher is ever sent to the server. */
#ifndef ACCESS_TOKEN_H
#define ACCESS_TOKEN_H

#include "support/bytes.h"
#include "terrane/protocol.h"

#define TOKEN_SECRET_BYTES 32
#define TOKEN_ID_BYTES 16
#define TOKEN_TAG_BYTES 16
#define VOUCHER_FIXED_BYTES (TOKEN_TAG_BYTES + TOKEN_SECRET_BYTES + 1 + TOKEN_ID_BYTES + 8) /* All but the account. */
#define VOUCHER_MAX_BYTES (VOUCHER_FIXED_BYTES + TERRANE_MAX_ACCOUNT_BYTES)

#define TOKEN_DEFAULT_LIFETIME_S 300
#define TOKEN_MAX_LIFETIME_S 86400

typedef enum { TOKEN_LOGIN = 1, TOKEN_TICKET = 2 } token_type;

typedef struct {
    token_type type;
    uint8_t id[TOKEN_ID_BYTES]; /* A ticket has that of the token whose login it resumes. */
    int64_t expires_ms;         /* Since 1970. */
    char account[TERRANE_MAX_ACCOUNT_BYTES + 1];
    uint8_t secret[TOKEN_SECRET_BYTES];
} token_claim;

typedef struct {
    uint8_t bytes[VOUCHER_MAX_BYTES];
    size_t size;
} token_voucher;

/* What a client holds. */
typedef struct {
    uint8_t secret[TOKEN_SECRET_BYTES];
    token_voucher voucher;
} token;

typedef struct {
    char text[2 * (TOKEN_SECRET_BYTES + VOUCHER_MAX_BYTES) + 1];
} token_text;

token token_seal(const char *key, const token_claim *claim);

/* False unless it was sealed with this key, has not been changed, and is well formed. It may have expired. */
bool token_unseal(const char *key, const token_voucher *voucher, token_claim *claim_out);

bool token_voucher_read(slice data, token_voucher *voucher_out); /* False if no voucher has that size. */

token_text token_format(const token *held);
bool token_parse(const char *text, token *held_out); /* White space around it is ignored. */

/* A new login token, from the system's clock and randomness. */
token_text token_issue(const char *key, const char *account, int64_t lifetime_s);

int64_t token_wall_ms(void); /* The system's clock, since 1970. */

#endif
