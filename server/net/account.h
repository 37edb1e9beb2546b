/* What may be an account's name. */
#ifndef ACCOUNT_H
#define ACCOUNT_H

/* `name` is UTF-8. Returns static text that says what is wrong with it, or NULL. */
const char *account_name_fault(const char *name);

#endif
