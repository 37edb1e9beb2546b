#!/bin/sh
# backup.sh FOLDER [KEPT]: backs the running server up to FOLDER/terrane-TIME, verifies the copy, and only then removes
# all but the newest KEPT (default 7). Run it as the server's user, with TERRANE_DATA or TERRANE_ADMIN set.
set -eu

kept=${2:-7}
if [ $# -gt 2 ] || [ ! -d "${1:-}" ] || ! [ "$kept" -ge 1 ] 2>/dev/null; then
    echo "usage: backup.sh FOLDER [KEPT], where FOLDER exists and KEPT is a whole number from 1" >&2
    exit 2
fi
folder=$(realpath "$1")

# A copy gets its name once it has verified, so that a bad one never pushes out a good one.
copy=$folder/terrane-$(date -u +%Y%m%dT%H%M%SZ)
exec 9<"$folder"
flock 9
rm -rf "$folder/unverified"
terrane-admin --timeout 0 backup "$folder/unverified" >/dev/null
terrane-server verify --data "$folder/unverified" >&2
mv -T "$folder/unverified" "$copy"
printf '%s\0' "$folder"/terrane-????????T??????Z | head -z -n "-$kept" | xargs -0 -r rm -r
echo "$copy"
