#include "terrane/status.h"

const char *terrane_status_text(terrane_status status) {
    switch (status) {
    case TERRANE_OK:
        return "ok";
    case TERRANE_ERR_INVALID:
        return "malformed argument or data";
    case TERRANE_ERR_RANGE:
        return "a number or a size is past its limit";
    case TERRANE_ERR_NETWORK:
        return "no socket could be opened, or the address does not resolve";
    case TERRANE_ERR_NOT_READY:
        return "what the call needs has not arrived yet";
    case TERRANE_ERR_BUSY:
        return "a queue is full; try again after the next update";
    }
    return "unknown status";
}
