/* What one bot of a herd does in its turn. It goes by what the server says of its own body, and needs no mirror. */
#ifndef CONDUCT_H
#define CONDUCT_H

#include "herd.h"

void conduct_play(herd_bot *bot);
void conduct_take_reply(void *context, const terrane_reply *reply);

#endif
