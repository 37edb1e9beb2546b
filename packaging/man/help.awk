# Turns a --help text into sections of a man page. With `command` set, it becomes one section about that command.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function begin(title) {
    print (command == "" ? ".SH " toupper(title) : ".SS " title)
    section = title
}

NR == 1 {
    print (command == "" ? ".SH SYNOPSIS" : ".SH COMMAND: " escaped(command))
    section = "Usage"
}

section == "Usage" && /^(Usage: | +)/ {
    sub(/^(Usage:)? +/, "")
    print ".HP\n.B " escaped($0)
    next
}

section == "Usage" {
    print (command == "" ? ".SH DESCRIPTION" : ".PP")
    section = "Description"
    fresh = 1
}

/^$/ {
    if (!fresh) gap = 1
    next
}

# A heading, with perhaps a remark in brackets.
/^[A-Z][a-z]+( \(.*\))?:$/ {
    title = $1
    sub(/:/, "", title)
    begin(title)
    if (match($0, /\(.*\)/)) print escaped(toupper(substr($0, RSTART + 1, 1)) substr($0, RSTART + 2, RLENGTH - 3)) "."
    gap = 0
    next
}

# A row: a term, and after two spaces or more its meaning.
/^  [^ ]/ {
    row = substr($0, 3)
    if (match(row, /  +/)) print ".TP\n.B " escaped(substr(row, 1, RSTART - 1)) "\n" escaped(substr(row, RSTART + RLENGTH))
    else print ".HP\n.B " escaped(row)
    gap = 0
    next
}

{
    if (gap) print ".PP"
    gap = fresh = 0
    sub(/^ +/, "")
    print escaped($0)
}
