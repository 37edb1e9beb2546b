"""The image and the Debian package, built and run by podman. Containers share the host's network, on loopback."""
import base64
import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from shell import BIN, ROOT, Word, eventually, expect, fetch, run

PODMAN = ("podman", "--runtime", "runc")  # crun refuses hybrid cgroups.
IMAGE = "localhost/terrane-check"
MAX_ADDED_MB = 25
# By default podman asks for limits above the hard ones.
LIMITS = ("--ulimit", "nofile=4096:4096", "--ulimit", "nproc=4096:4096")
RUN = (*PODMAN, "run", "--pull=never", "--network", "host", *LIMITS)
LOCKED_DOWN = ("--read-only", "--read-only-tmpfs=false", "--cap-drop", "all", "--security-opt", "no-new-privileges")
ON_LOOPBACK = ("-e", "TERRANE_LISTEN=127.0.0.1:0", "-e", "TERRANE_HTTP=127.0.0.1:0")
ANY_USER = ("--user", "4242:4242")


@cache
def base_image() -> str:
    """$BASE, or else this machine's Debian release from its own mirror. No registry is asked."""
    name = "localhost/terrane-check-base"
    if "BASE" in os.environ or run(*PODMAN, "images", "-q", name):
        return os.environ.get("BASE", name)
    source = run("apt-get", "indextargets", "--format", "$(CODENAME) $(REPO_URI)", "Label: Debian").split()
    expect(source, "apt knows no Debian mirror; pull an image of this system, and name it in BASE")
    root = ROOT / "build/deploy/base"
    run("rm", "-rf", "--one-file-system", root)
    run("debootstrap", "--variant=minbase", source[0], root, source[1])
    run("tar", "-C", root, "--exclude=*.deb", "--exclude=var/lib/apt/lists/*_*", "-cf", f"{root}.tar", ".")
    run(*PODMAN, "import", f"{root}.tar", name)
    run("rm", "-r", "--one-file-system", root, f"{root}.tar")
    return name


def inspect(name: str) -> Any:
    return json.loads(run(*PODMAN, "inspect", name))[0]


def admin(container: str, *words: str) -> Any:
    return json.loads(run(*PODMAN, "exec", container, "terrane-admin", "--json", *words))


@contextmanager
def new_volume() -> Iterator[str]:
    name = run(*PODMAN, "volume", "create").strip()
    try:
        yield name
    finally:
        run(*PODMAN, "volume", "rm", name)


@contextmanager
def serving(*flags: Word) -> Iterator[str]:
    """Expects it to stop cleanly on SIGTERM afterwards."""
    name = run(*RUN, "-d", *LOCKED_DOWN, *ON_LOOPBACK, *flags, IMAGE).strip()
    try:
        eventually(lambda: run(*PODMAN, "exec", name, "terrane-admin", "status"))
        run(*PODMAN, "healthcheck", "run", name)
        yield name
        run(*PODMAN, "stop", "-t", "5", name)
        expect(inspect(name)["State"]["ExitCode"] == 0, "SIGTERM did not end it with status 0 within 5 s")
    finally:
        run(*PODMAN, "rm", "-f", "-v", name)


def the_image_builds_small_and_is_not_root(_: Path) -> None:
    run(*PODMAN, "build", "--pull=never", "--format", "docker", "--network", "host",
        "--build-arg", f"BASE={base_image()}", "-t", IMAGE, ROOT)
    added_mb = (inspect(IMAGE)["Size"] - inspect(base_image())["Size"]) / 1e6
    print(f"  it adds {added_mb:.1f} MB to its base")
    expect(added_mb < MAX_ADDED_MB, f"that is over {MAX_ADDED_MB} MB")
    with serving() as server:
        expect(run(*PODMAN, "exec", server, "id", "-u") == "10001\n", "it does not run as its own user")
        expect("libtiff.so" in run(*PODMAN, "exec", server, "ldconfig", "-p"), "it could not import a TIFF")
        run(*PODMAN, "exec", server, "sh", "-c", "terrane-sim run /usr/local/share/terrane/bots/builder.lua"
            f" --server {admin(server, 'status')['listen']}")


def the_walk_passes_against_the_image_and_its_volume_lasts(folder: Path) -> None:
    password = secrets.token_hex(16)
    for name, text in ("token.key", secrets.token_hex(32)), ("map.password", password):
        (folder / name).write_text(text)
        (folder / name).chmod(0o644)
    folder.chmod(0o777)
    flags = ("-v", f"{folder}:/host", "-e", "TERRANE_ADMIN=/host/admin.sock",
             "-e", "TERRANE_TOKEN_KEY_FILE=/host/token.key", "-e", "TERRANE_HTTP_PASSWORD_FILE=/host/map.password")
    with new_volume() as data:
        with serving(*ANY_USER, "-v", f"{data}:/data", *flags) as server:
            status = admin(server, "status")
            fetch(f"http://{status['http']}/readyz")
            login = "Basic " + base64.b64encode(f"operator:{password}".encode()).decode()
            expect("<title>Terrane" in fetch(f"http://{status['http']}/", {"Authorization": login}), "there is no map")
            walk = json.loads(run(BIN / "terrane-sim", "walk", "--km", "100", "--json", "--server", status["listen"],
                                  "--admin", folder / "admin.sock", "--token-key-file", folder / "token.key"))
            print(f"  {len(walk['checks'])} checks passed over {walk['km']:.0f} km")
            tower = admin(server, "spawn", "tower", "100", "ground", "-40")["object"]
        with serving(*ANY_USER, "-v", f"{data}:/data") as server:
            expect(admin(server, "object", tower["id"])["object"] == tower, "the volume lost a change")
        refusal = run(*RUN, "--rm", *ON_LOOPBACK, "-v", f"{data}:/data", IMAGE, status=1)
        expect("4242" in refusal, f"another uid is not told whose the files are: {refusal}")


def a_backup_job_beside_the_server_can_be_restored(_: Path) -> None:
    with new_volume() as data, new_volume() as backups:
        mounts = ("-v", f"{data}:/data", "-v", f"{backups}:/backups")
        job = (*RUN, "--rm", *LOCKED_DOWN, "-v", f"{data}:/data:ro", "-v", f"{backups}:/backups",
               "--entrypoint", "/usr/local/share/terrane/backup.sh", IMAGE, "/backups", "2")
        with serving(*mounts) as server:
            kept = admin(server, "spawn", "crate", "0", "ground", "0")["object"]
            copies = []
            for _round in range(3):
                time.sleep(1)  # They are named by the second.
                copies.append(run(*job).strip())
            left = run(*PODMAN, "exec", server, "sh", "-c", "echo /backups/*").split()
            expect(left == copies[1:], f"the newest two of {copies} should be left, not {left}")
            admin(server, "destroy", kept["id"])
        run(*job, status=1)  # With no server it fails, and removes nothing.
        run(*RUN, "--rm", *LOCKED_DOWN, *mounts, "--entrypoint", "cp", IMAGE, "-b", f"{copies[1]}/data.mdb", "/data")
        with serving(*mounts) as server:
            expect(admin(server, "object", kept["id"])["object"] == kept, "the restored world lacks the crate")


def the_package_passes_lintian_and_installs(_: Path) -> None:
    package = run(ROOT / "dev", "package").strip()
    run("lintian", "--allow-root", "--fail-on", "error,warning", package)
    run(*RUN, "--rm", "-v", f"{package}:/terrane.deb:ro", "-v", f"{ROOT}/tests/deploy/install.sh:/install.sh:ro",
        base_image(), "/install.sh")
