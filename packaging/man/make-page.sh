#!/bin/sh
# make-page.sh PROGRAM OUTPUT: a man page from NAME.man, with the program's own help in place of the line @HELP@.
set -eu
here=$(dirname "$0")
name=$(basename "$1")
help=$("$1" --help)

{
    echo ".TH $(echo "$name" | tr '[:lower:]' '[:upper:]') 1 \"\" \"$("$1" --version)\" \"Terrane\""
    echo ".nh"
    echo ".ad l"
    sed '/^@HELP@$/,$d' "$here/$name.man"
    echo "$help" | awk -f "$here/help.awk"
    # Those of terrane-admin are told in full by its own help.
    [ "$name" = terrane-admin ] || for command in $(echo "$help" | sed -n '/^Commands/,/^$/s/^  \([a-z-]*\) .*/\1/p'); do
        "$1" "$command" --help | awk -v command="$command" -f "$here/help.awk"
    done
    sed '1,/^@HELP@$/d' "$here/$name.man"
} >"$2"
