/* Measures the coverage of the view, time and again. Each survey runs in a forked copy of the process, so it sees the
 * mirror at one instant, and takes neither time nor memory from the client. */
#ifndef SURVEYOR_H
#define SURVEYOR_H

#include <sys/types.h>

#include "journal.h"
#include "terrane/client.h"

typedef struct {
    survey_notes *notes;
    pid_t process; /* 0 between surveys. */
    int64_t started_us, rest_until_us;
} surveyor;

bool surveyor_is_busy(surveyor *crew);
bool surveyor_is_due(surveyor *crew); /* Not busy, and rested. */
void surveyor_start(surveyor *crew, const terrane_client *client, bool at_rest);
void surveyor_finish(surveyor *crew); /* Waits for the survey that is under way. */

#endif
