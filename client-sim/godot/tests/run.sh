#!/usr/bin/env bash
# run.sh [NAME...]: runs this folder's NAME_test.gd, all but bench by default, in the Godot that GODOT names and against
# the programs in TERRANE_BIN. Exits 77 if there is no Godot.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if [[ -z ${GODOT:-} ]]; then
    echo "Skipped: it needs GODOT, the path of Godot 4.6 or later."
    exit 77
fi

# A script error does not set Godot's exit status.
watch() {
    "$@" 2>&1 | awk '
        /^(Godot Engine|OpenGL API|$)/ { next }
        { print; fflush() }
        /^(SCRIPT |SHADER )?ERROR/ { failed = 1 }
        END { exit failed }'
}

(($# > 0)) || set -- check vectors login export play cluster rebase demo
for name; do
    [[ -f tests/${name}_test.gd ]] || { echo "run.sh: there is no test '$name'" >&2; exit 2; }
done
timeout 300 "$GODOT" --headless --path . --import >/dev/null 2>&1
status=0
for name; do
    echo "== $name"
    godot=(timeout 900 "$GODOT" --path . --script "tests/${name}_test.gd")
    if [[ $name != demo ]]; then
        watch "${godot[@]}" --headless || status=1
    fi
    if [[ $name == demo || $name == rebase ]]; then
        watch xvfb-run -a -s '-screen 0 1600x900x24' "${godot[@]}" --audio-driver Dummy --resolution 320x180 || status=1
    fi
done
exit $status
