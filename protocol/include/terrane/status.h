#ifndef TERRANE_STATUS_H
#define TERRANE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Every call that can fail returns this. On failure it changes nothing, its outputs included.
 * Running out of memory is not among the failures: the library aborts. */
typedef enum {
    TERRANE_OK = 0,
    TERRANE_ERR_INVALID,   /* An argument, or data from the other end, is malformed. */
    TERRANE_ERR_RANGE,     /* A number or a size is past its stated limit. */
    TERRANE_ERR_NETWORK,   /* No socket could be opened, or the address does not resolve. */
    TERRANE_ERR_NOT_READY, /* What the call needs has not arrived yet. */
    TERRANE_ERR_BUSY,      /* A bounded queue is full. Try again after the next update. */
} terrane_status;

const char *terrane_status_text(terrane_status status); /* Static text, never NULL. */

#ifdef __cplusplus
}
#endif

#endif
