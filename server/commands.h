/* What terrane-server can be asked to do. Each is in a file of its own. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "command.h"

extern const command serve_command;
extern const command check_command;
extern const command import_command;
extern const command token_command;
extern const command backup_command, verify_command, export_command, import_data_command;
extern const command split_command, gather_command;

#endif
