"""check.py [quick | PART_OF_A_NAME...]: what `./dev check-deploy` runs."""
import os
import sys
import tempfile
import time
from pathlib import Path

import containers
import manifests
import monitoring
from shell import Failed, Skipped

QUICK = [
    monitoring.metrics_pass_promtool_and_hold_all_that_is_queried,
    monitoring.each_alert_fires_and_is_in_the_runbook,
    manifests.the_units_are_valid_and_hardened,
    manifests.the_man_pages_format_cleanly,
]
SLOW = [
    monitoring.prometheus_answers_every_query_of_the_dashboard,
    manifests.the_compose_file_is_valid,
    manifests.kubernetes_accepts_the_manifests_as_restricted,
    containers.the_image_builds_small_and_is_not_root,
    containers.the_walk_passes_against_the_image_and_its_volume_lasts,
    containers.a_backup_job_beside_the_server_can_be_restored,
    containers.the_package_passes_lintian_and_installs,
]


def main(words: list[str]) -> int:
    # The caller's own settings must not lead to a real server.
    for name in [name for name in os.environ if name.startswith("TERRANE_")]:
        del os.environ[name]
    named = [check for check in QUICK + SLOW if not words or any(word in check.__name__ for word in words)]
    checks = QUICK if words == ["quick"] else named
    if not checks:
        print("no check has that in its name:", *(check.__name__ for check in QUICK + SLOW), sep="\n", file=sys.stderr)
        return 2
    totals = {"passed": 0, "failed": 0, "skipped": 0}
    for check in checks:
        print(check.__name__.replace("_", " "), flush=True)
        started, outcome, detail = time.monotonic(), "passed", ""
        try:
            with tempfile.TemporaryDirectory(prefix="terrane-deploy-") as folder:
                check(Path(folder))
        except (Failed, Skipped, OSError) as why:
            outcome, detail = "skipped" if isinstance(why, Skipped) else "failed", f": {why}"
        totals[outcome] += 1
        print(f"  {outcome} in {time.monotonic() - started:.1f} s{detail}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in totals.items()))
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
