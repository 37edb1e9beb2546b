/* terrane-sim load: plays a scenario with thousands of clients, and says what it cost. */
#ifndef LOAD_COMMAND_H
#define LOAD_COMMAND_H

int load_command(int argc, char **argv);

#endif
