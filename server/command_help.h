/* What --help prints. */
#ifndef COMMAND_HELP_H
#define COMMAND_HELP_H

#include "command.h"

/* The default command's help also lists the others. */
void command_print_help(const command *chosen, const command *const *commands, size_t count);

#endif
