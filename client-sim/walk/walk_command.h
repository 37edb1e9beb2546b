#ifndef WALK_COMMAND_H
#define WALK_COMMAND_H

int walk_command(int argc, char **argv); /* terrane-sim walk. Returns the exit status. */

#endif
