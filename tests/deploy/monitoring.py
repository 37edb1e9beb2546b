"""The metrics, the alerts and the dashboard, against a real server."""
import json
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from shell import BIN, DEPLOY, ROOT, eventually, expect, fetch, free_port, run, running

ALERTS = DEPLOY / "prometheus/alerts.yml"
ALERT_TESTS = ROOT / "tests/deploy/alerts_test.yml"


@contextmanager
def server(folder: Path, *flags: str) -> Iterator[str]:
    """Gives its HTTP address."""
    admin = folder / "admin.sock"
    with running(BIN / "terrane-server", "--data", folder, "--admin", admin, "--listen", "127.0.0.1:0",
                 "--http", "127.0.0.1:0", *flags):
        yield json.loads(eventually(lambda: run(BIN / "terrane-admin", "--admin", admin, "--json", "status")))["http"]


def dashboard_queries(instance: str) -> list[str]:
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    return [target["expr"].replace("$instance", instance).replace("$__rate_interval", "1m")
            for panel in panels for target in panel["targets"]]


def metrics_pass_promtool_and_hold_all_that_is_queried(folder: Path) -> None:
    metrics = ""
    with socket.socket() as no_nats:  # A server that waits for NATS has a cluster's metrics.
        no_nats.bind(("127.0.0.1", 0))
        in_cluster = ["--world", str(ROOT / "tests/cluster/world"), "--zone", "ne",
                      "--cluster", f"nats://127.0.0.1:{no_nats.getsockname()[1]}"]
        for name, flags in ("single", []), ("standby", in_cluster):
            with server(folder / name, *flags) as address:
                metrics += (own := fetch(f"http://{address}/metrics"))
            run("promtool", "check", "metrics", feed=own)
    queries = dashboard_queries(address)
    for name in re.findall(r"\b(?:terrane|process)_\w+", " ".join([ALERTS.read_text(), *queries])):
        expect(re.search(f"^{name}[ {{]", metrics, re.MULTILINE), f"the server has no metric {name}")
    rules = [{"record": f"query_{i}", "expr": query} for i, query in enumerate(queries)]
    (folder / "queries.yml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    run("promtool", "check", "rules", folder / "queries.yml")


def each_alert_fires_and_is_in_the_runbook(_: Path) -> None:
    run("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    run("promtool", "test", "rules", ALERT_TESTS)
    for name in re.findall(r"alert: (\w+)", ALERTS.read_text()):
        for path in ALERT_TESTS, ROOT / "docs/operations.md":
            expect(name in path.read_text(), f"{path.name} lacks {name}")


def prometheus_answers_every_query_of_the_dashboard(folder: Path) -> None:
    web = f"127.0.0.1:{free_port()}"

    def expect_numbers(query: str) -> None:
        series = json.loads(fetch(f"http://{web}/api/v1/query?{urlencode({'query': query})}"))["data"]["result"]
        expect(series and all(each["value"][1] != "NaN" for each in series), f"no data for {query}")

    with server(folder) as address:
        config = (DEPLOY / "prometheus/prometheus.yml").read_text().replace("15s", "1s")
        (folder / "config.yml").write_text(config.replace("server:8080", address).replace("alerts.yml", str(ALERTS)))
        with running("prometheus", "--config.file", folder / "config.yml", "--storage.tsdb.path", folder / "tsdb",
                     "--web.listen-address", web):
            eventually(lambda: expect_numbers("up == 1"))
            run(BIN / "terrane-admin", "--admin", folder / "admin.sock", "spawn", "crate", "0", "ground", "0")
            for query in dashboard_queries(address):
                eventually(lambda: expect_numbers(query))
            alerts = json.loads(fetch(f"http://{web}/api/v1/alerts"))["data"]["alerts"]
            expect(all(alert["state"] != "firing" for alert in alerts), f"a healthy server raised {alerts}")
