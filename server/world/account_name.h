/* What may be an account's name. */
#ifndef ACCOUNT_NAME_H
#define ACCOUNT_NAME_H

/* Returns static text that says what is wrong with it, or NULL. */
const char *account_name_fault(const char *name);

#endif
