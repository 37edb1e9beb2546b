#include "surveyor.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "coverage.h"
#include "process.h"

#define MIN_REST_US 400000
#define REST_PER_WORK 3 /* So that surveys take at most a quarter of a core, however slow the build. */
#define NICENESS 5

static void collect(surveyor *crew, int flags) {
    if (crew->process == 0 || waitpid(crew->process, NULL, flags) == 0) {
        return;
    }
    const int64_t now_us = process_now_us(), rest_us = (now_us - crew->started_us) * REST_PER_WORK;
    crew->rest_until_us = now_us + (rest_us > MIN_REST_US ? rest_us : MIN_REST_US);
    crew->process = 0;
}

bool surveyor_is_busy(surveyor *crew) {
    collect(crew, WNOHANG);
    return crew->process != 0;
}

bool surveyor_is_due(surveyor *crew) {
    return !surveyor_is_busy(crew) && process_now_us() >= crew->rest_until_us;
}

/* A survey that cannot start, or that crashes, shows as begun and not finished. */
void surveyor_start(surveyor *crew, const terrane_client *client, bool at_rest) {
    assert(crew->process == 0);
    crew->notes->begun++;
    crew->started_us = process_now_us();
    const pid_t child = fork();
    if (child == 0) {
        setpriority(PRIO_PROCESS, 0, NICENESS);
        coverage_measure(client, at_rest, &crew->notes->total);
        crew->notes->finished++;
        _exit(EXIT_SUCCESS);
    }
    crew->process = child > 0 ? child : 0;
}

void surveyor_finish(surveyor *crew) {
    collect(crew, 0);
}
