#include "account_name.h"

#include <string.h>

#include "player.h"

/* Controls, and the characters that show as nothing or turn the text around them. The joiners that some scripts and
 * emoji need are allowed. */
static const struct {
    uint32_t first, last;
} unprintable[] = {{0x00, 0x1F},     {0x7F, 0xA0},     {0xAD, 0xAD},     {0x61C, 0x61C},   {0x2000, 0x200B},
                   {0x200E, 0x200F}, {0x2028, 0x202F}, {0x205F, 0x206F}, {0xFEFF, 0xFEFF}, {0xFFF9, 0xFFFF}};

static uint32_t take_character(const uint8_t **text) {
    const uint8_t lead = *(*text)++;
    const int more = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t character = more > 0 ? lead & (0x3FU >> more) : lead;
    for (int i = 0; i < more; i++) {
        character = character << 6 | (*(*text)++ & 0x3FU);
    }
    return character;
}

const char *account_name_fault(const char *name) {
    const size_t size = strlen(name);
    if (size == 0 || size > ACCOUNT_MAX_BYTES) {
        return "an account's name takes 1 to 64 bytes";
    }
    if (!slice_is_text((slice){(const uint8_t *)name, size})) {
        return "an account's name is UTF-8";
    }
    if (name[0] == ' ' || name[size - 1] == ' ') {
        return "an account's name cannot start or end with a space";
    }
    for (const uint8_t *rest = (const uint8_t *)name; *rest;) {
        const uint32_t character = take_character(&rest);
        for (size_t i = 0; i < COUNT_OF(unprintable); i++) {
            if (character >= unprintable[i].first && character <= unprintable[i].last) {
                return "an account's name cannot hold control characters or invisible ones";
            }
        }
    }
    return NULL;
}
