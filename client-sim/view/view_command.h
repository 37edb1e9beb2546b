#ifndef VIEW_COMMAND_H
#define VIEW_COMMAND_H

int view_command(int argc, char **argv); /* terrane-sim view. Returns the exit status. */

#endif
