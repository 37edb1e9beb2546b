#!/usr/bin/env bash
# play.sh FOLDER [FLAG...]: serves the demo's world from FOLDER, with a second player, while the Godot that GODOT names
# plays it. The programs are in TERRANE_BIN, and the flags go to Godot.
set -euo pipefail
folder=$(realpath -m "$1")
shift
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH=$TERRANE_BIN:$PATH TERRANE_DATA=$folder/data

mkdir -p "$folder/world"
cp -r ../../worlds/default/. "$folder/world"
cp demo/rules/travel.lua "$folder/world/rules"
trap 'jobs -p | xargs -r kill; wait' EXIT
terrane-server --world "$folder/world" --listen 127.0.0.1:0 2>"$folder/log" &
server=$!
"$GODOT" --headless --path . --import >/dev/null 2>&1
until status=$(terrane-admin --json status); do
    kill -0 $server 2>/dev/null || { cat "$folder/log" >&2; exit 1; }
    sleep 0.1
done
address=$(grep -Eo '127\.0\.0\.1:[0-9]+' <<<"$status" | head -n 1)
echo "The world is at $address. To join as one more: \$GODOT --path $PWD -- --server=$address --account=NAME" >&2
terrane-sim run demo/bots/companion.lua --server "$address" --prefix rambler --timeout 86400 >>"$folder/log" 2>&1 &
"$GODOT" --path . "$@" -- --server="$address"
