#include "terrane/protocol.h"

const char *terrane_reason_text(terrane_reason reason) {
    switch (reason) {
    case TERRANE_REASON_NONE:
        return "nothing is wrong";
    case TERRANE_REASON_VERSION:
        return "the server speaks another version of the protocol";
    case TERRANE_REASON_FULL:
        return "the server is full";
    case TERRANE_REASON_REPLACED:
        return "the account logged in somewhere else";
    case TERRANE_REASON_MALFORMED:
        return "the server was sent a malformed message";
    case TERRANE_REASON_BAD_NAME:
        return "the account's name is not allowed";
    case TERRANE_REASON_STOPPING:
        return "the server is stopping";
    case TERRANE_REASON_SLOW:
        return "the client did not keep up with the server";
    case TERRANE_REASON_ERROR:
        return "the world did not let the player in";
    case TERRANE_REASON_TOKEN:
        return "the token was not accepted";
    case TERRANE_REASON_BANNED:
        return "the account is banned";
    case TERRANE_REASON_KICKED:
        return "an operator ended the login";
    case TERRANE_REASON_FLOODING:
        return "the client sent too much";
    case TERRANE_REASON_TAMPERED:
        return "a message was changed on its way";
    case TERRANE_REASON_UNAVAILABLE:
        return "no server can take the player just now";
    case TERRANE_REASON_UNREACHABLE:
        return "no server answered at that address";
    case TERRANE_REASON_LOST:
        return "the connection was lost";
    case TERRANE_REASON_BAD_SERVER:
        return "the server sent a malformed message";
    }
    return "the server refused the connection";
}
