#include "journal.h"

#include <sys/mman.h>

journal *journal_create(void) {
    void *pages = mmap(NULL, sizeof(journal), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void journal_destroy(journal *notes) {
    munmap(notes, sizeof *notes);
}
