#include "line_types.h"

#pragma GCC diagnostic error "-Wswitch"

/* The switch has no default, so a new table does not compile until it is exported, or is known to be derived. */
line_type line_type_of(disk_table table) {
    switch (table) {
    case DISK_DIFFS:
    case DISK_TRAVELLERS:
    case DISK_PLAYERS:
    case DISK_ORPHANS:
        return (line_type){"object", object_line_write, object_line_read, SCOPE_WORLD | SCOPE_ACCOUNTS};
    case DISK_VALUES:
        return (line_type){"value", value_line_write, value_line_read, SCOPE_VALUES};
    case DISK_GROUND:
        return (line_type){"ground", ground_line_write, ground_line_read, SCOPE_WORLD};
    case DISK_LOGINS:
        return (line_type){"logins", logins_line_write, logins_line_read, SCOPE_ACCOUNTS};
    case DISK_BANS:
        return (line_type){"ban", ban_line_write, ban_line_read, SCOPE_BANS};
    case DISK_JOURNAL:
        return (line_type){"journal", journal_line_write, journal_line_read, SCOPE_WORLD};
    case DISK_EVENTS:
        return (line_type){"event", event_line_write, event_line_read, SCOPE_ACCOUNTS};
    case DISK_CALLS:
        return (line_type){"call", call_line_write, call_line_read, SCOPE_ACCOUNTS};
    case DISK_META: /* Its world record is the first line. */
    case DISK_LOCATIONS:
    case DISK_TIMERS:
    case DISK_INDEX:
    case DISK_REGIONS:
    case DISK_CALL_ORDER:
    case DISK_ZONE:
    case DISK_TABLE_COUNT:
        break;
    }
    return (line_type){0};
}
