"""The files for systemd, Compose and Kubernetes, each through its own validator."""
import shutil
import subprocess
from pathlib import Path

from shell import BIN, DEPLOY, ROOT, Skipped, Word, eventually, expect, free_port, run, running

WORST_EXPOSURE = 20  # Of 100.


def need(*programs: str) -> None:
    if not all(map(shutil.which, programs)):
        raise Skipped(f"it needs {', '.join(programs)}, which ./dev installs if there is a micromamba")


def the_units_are_valid_and_hardened(folder: Path) -> None:
    for unit in (DEPLOY / "systemd").glob("terrane*.[st]*"):
        # The programs must exist.
        text = unit.read_text().replace("/usr/bin", str(BIN)).replace("/usr/share/terrane", str(DEPLOY))
        (folder / unit.name).write_text(text)
    run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", *folder.iterdir())
    for service in folder.glob("*.service"):
        run("systemd-analyze", "security", "--offline=true", f"--threshold={WORST_EXPOSURE}", service)


def the_man_pages_format_cleanly(_: Path) -> None:
    for program in "terrane-server", "terrane-admin", "terrane-sim":
        page = run("gzip", "-dc", ROOT / f"build/release/packaging/{program}.1.gz")
        done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], input=page, capture_output=True,
                              text=True)
        expect(done.returncode == 0 and not done.stderr, done.stderr)
        for word in run(BIN / program, "--help").split():
            expect(not word.startswith(("--", "TERRANE_")) or word.rstrip("):") in done.stdout, f"{program}: {word}")


def the_compose_file_is_valid(_: Path) -> None:
    need("docker-compose")
    run("docker-compose", "-f", DEPLOY / "compose.yaml", "--profile", "*", "config", "-q")
    run("env", "NATS_PASSWORD=p1", "docker-compose", "-f", DEPLOY / "cluster/compose.yaml", "config", "-q")


def kubernetes_accepts_the_manifests_as_restricted(folder: Path) -> None:
    need("etcd", "kube-apiserver", "kubectl")
    etcd, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    key, users = folder / "accounts.key", folder / "users.csv"
    run("openssl", "genrsa", "-out", key, "2048")
    token = run("openssl", "rand", "-hex", "16").strip()
    users.write_text(f"{token},admin,1,system:masters\n")
    kubectl: list[Word] = ["kubectl", "--kubeconfig", "/dev/null", "--cache-dir", folder / "cache", "--token", token,
                           "-s", f"https://127.0.0.1:{port}", "--certificate-authority", folder / "apiserver.crt"]
    with running("etcd", "--data-dir", folder / "etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
                 "--listen-peer-urls", peers), \
         running("kube-apiserver", "--etcd-servers", etcd, "--bind-address", "127.0.0.1", "--secure-port", str(port),
                 "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none", "--cert-dir", folder,
                 "--token-auth-file", users, "--service-cluster-ip-range", "10.0.0.0/24",
                 "--service-account-issuer", "test", "--service-account-key-file", key,
                 "--service-account-signing-key-file", key):
        eventually(lambda: run(*kubectl, "label", "ns", "default", "pod-security.kubernetes.io/warn=restricted"))
        eventually(lambda: run(*kubectl, "get", "--raw", "/readyz"))
        for flag, name in ("-f", "kubernetes"), ("-k", "cluster"):
            run(*kubectl, "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", flag, DEPLOY / name)
