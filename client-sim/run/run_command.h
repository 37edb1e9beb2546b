#ifndef RUN_COMMAND_H
#define RUN_COMMAND_H

int run_command(int argc, char **argv);

#endif
