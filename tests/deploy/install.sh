#!/bin/sh
# In a bare container: installs /terrane.deb, runs what its units would, installs it again and purges it.
set -eux
apt-get -qq update
apt-get -qq install --no-install-recommends /terrane.deb >/dev/null
ldconfig -p | grep libtiff.so
set -a
# shellcheck source=deploy/systemd/terrane.env disable=SC1091
. /etc/default/terrane
set +a
export TERRANE_LISTEN=127.0.0.1:0 TERRANE_HTTP=127.0.0.1:0

setpriv --reuid terrane --regid terrane --clear-groups terrane-server &
timeout 60 sh -c 'until terrane-admin health; do sleep 0.2; done'
install -d -o terrane /var/lib/terrane-backups
runuser -u terrane /usr/share/terrane/backup.sh /var/lib/terrane-backups
kill $!
wait $!

key=$(cat /etc/terrane/token.key)
dpkg -i /terrane.deb
test "$key" = "$(cat /etc/terrane/token.key)"
dpkg --purge terrane
test ! -e /etc/terrane
test -s /var/lib/terrane/data.mdb
