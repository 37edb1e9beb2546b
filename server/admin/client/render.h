/* Replies for a person to read. They are laid out by their shape, so a new command needs nothing here. */
#ifndef RENDER_H
#define RENDER_H

#include <jansson.h>
#include <stdio.h>

/* Single fields as aligned lines, then each list of rows as a table. */
void render_reply(FILE *out, json_t *reply);

/* UTF-8 text and a newline, with whatever could steer a terminal escaped. */
void render_line(FILE *out, const char *text);

#endif
