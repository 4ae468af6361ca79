import itertools
import time

import pytest

from loopjudge.evaluators.app.layers.slo import parse_traffic
from loopjudge.evaluators.app.read.baseline import Recorded, Timing, has_regressed
from tests.evaluators.app.harness import BASELINE, SECURITY, failing_layer, get, outcome, slow

SLO = "specs/reviews/slo-verdict.json"


def record(site, p95, **more):
    entry = {"p50": p95, "p95": p95, "p99": p95, "samples": 20, "method": "GET", "note": "kept"}
    return site.write(BASELINE, {"endpoints": {"/items": entry, "/other": entry}, **more})


def test_percentiles_are_nearest_rank():
    assert Timing.of([number + 0.004 for number in range(20, 0, -1)]) == (10, 19, 20, 20)


@pytest.mark.parametrize(
    ("before", "now", "regressed"),
    [
        ((2.5, 3), (4, 7), False),
        ((2.5, 3), (3, 20), False),
        ((2.5, 3), (3, 60), True),
        ((2.5, 3), (12, 13), True),
        ((6, 7), (12, 14), True),
        ((40, 41), (80, 82), True),
        ((100, 100), (150, 150.4), False),
        ((100, 100), (150, 150.5), True),
        ((0, 0), (900, 900), False),
    ],
)
def test_the_ratchet_ignores_noise_and_catches_a_doubling(before, now, regressed):
    recorded = Recorded(p50=before[0], p95=before[1])
    assert has_regressed(recorded, Timing(*now, now[1], 20), 50) is regressed


def test_the_first_run_records_a_baseline_and_warns(site, app):
    app.routes["GET /items"] = lambda request: (200 if request.headers["Key"] else 401, [])
    site.contract(api_checks=[get("/items", 401), get("/items", headers={"Key": "k"}, id="b")])
    evaluation = site.run()
    assert (evaluation.verdict, outcome(evaluation, "baseline").status) == ("PASS", "WARN")
    assert site.read(BASELINE)["base"] == app.url
    assert site.read(BASELINE)["endpoints"]["/items"].keys() == {*Timing._fields, "method"}
    keyed = [request for request in app.heard("GET /items") if request.headers["Key"]]
    assert len(keyed) == 1 + 2 + 20


def test_the_baseline_is_the_second_slowest_of_twenty_samples(site, app):
    calls = itertools.count()
    app.routes["GET /items"] = lambda _: slow(0.1 if next(calls) in (5, 9) else 0)(None)
    site.contract(performance_checks=[{"endpoint": "/items"}])
    site.run()
    assert site.read(BASELINE)["endpoints"]["/items"]["p95"] >= 100
    assert len(app.heard("GET /items")) == 22


def test_an_endpoint_that_has_become_very_slow_is_not_sampled_on_and_on(site, app):
    app.routes["GET /items"] = slow(0.04)
    site.contract(performance_checks=[{"endpoint": "/items"}])
    record(site, 1)
    assert failing_layer(site.run()) == "performance"
    assert len(app.heard("GET /items")) < 100


def test_a_regression_fails_and_leaves_the_baseline(site, app):
    app.routes["GET /items"] = slow(0.008)
    site.contract(performance_checks=[{"endpoint": "/items"}])
    path = record(site, 1)
    before = path.read_bytes()
    assert failing_layer(site.run()) == "performance"
    assert path.read_bytes() == before


def test_a_read_is_not_held_to_the_time_of_a_write_on_its_path(site, app):
    app.routes["GET /items"] = slow(0.008)
    site.contract(performance_checks=[{"endpoint": "/items"}])
    site.write(BASELINE, {"endpoints": {"/items": {"p95": 1, "samples": 1, "method": "POST"}}})
    assert "no baseline yet" in outcome(site.run(), "latency GET /items").detail


def test_one_slow_round_is_measured_again(site, app):
    calls = itertools.count()
    app.routes["GET /items"] = lambda _: (
        time.sleep(0.4 if next(calls) in (5, 6) else 0) or (200, [])
    )
    site.contract(api_checks=[get("/items")])
    record(site, 200)
    assert site.run().verdict == "PASS"
    assert len(app.heard("GET /items")) >= 43


@pytest.mark.parametrize("where", ["contract", "manifest"])
def test_a_configured_threshold_counts(site, app, where):
    app.routes["GET /items"] = slow(0.008)
    own = {"regression_threshold_pct": 10**6} if where == "contract" else {}
    site.contract(performance_checks=[{"endpoint": "GET /items", **own}])
    site.manifest(execution={"latency_budget_ms": {"regression_pct": 1 if own else 10**6}})
    record(site, 1)
    assert site.run().verdict == "PASS"


def test_only_a_pass_refreshes_the_baseline_and_the_rest_of_it_stays(site, app):
    app.routes["GET /items"] = (200, [])
    site.contract(api_checks=[get("/items")])
    record(site, 9000, owner="ci")
    site.write(SECURITY, {"pass": False})
    site.run()
    assert site.read(BASELINE)["endpoints"]["/items"]["p95"] == 9000
    site.write(SECURITY, {"pass": True})
    site.run()
    baseline = site.read(BASELINE)
    items, other = baseline["endpoints"].values()
    assert items["p95"] < 9000
    assert (other["p95"], items["note"], baseline["owner"]) == (9000, "kept", "ci")


def test_a_write_is_sent_once_and_only_warns(site, app):
    app.routes |= {"POST /items": slow(0.01, 201), "PUT /items": (200, {})}
    budgets = [
        {"endpoint": "/items", "method": "post", "max_response_time_ms": 1},
        {"endpoint": "/items", "method": "PUT", "max_response_time_ms": 60000},
    ]
    site.contract(api_checks=[get("/items", 201, method="POST")], performance_checks=budgets)
    evaluation = site.run()
    assert [request.line for request in app.requests[1:]] == ["POST /items", "PUT /items"]
    statuses = [outcome(evaluation, f"latency {verb} /items").status for verb in ("POST", "PUT")]
    assert (evaluation.verdict, statuses) == ("PASS", ["WARN", "PASS"])


def test_a_read_over_its_budget_warns(site):
    site.manifest(execution={"latency_budget_ms": {"read": 0.001}})
    site.contract(api_checks=[get("/health")])
    assert outcome(site.run(), "latency GET /health").status == "WARN"


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_an_api_checks_own_time_limit_is_its_budget(site, app, method):
    app.routes[f"{method} /cart"] = (200, {})
    site.contract(api_checks=[get("/cart", method=method, max_response_time_ms=0.001)])
    assert "over the budget of 0.001ms" in outcome(site.run(), f"latency {method} /cart").detail


@pytest.mark.parametrize("code", [404, 500])
def test_an_error_page_never_becomes_the_baseline(site, app, code):
    app.routes["GET /items"] = (code, {})
    site.contract(performance_checks=[{"endpoint": "/items"}])
    assert outcome(site.run(), "latency GET /items").status == "FAIL"
    assert not (site.root / BASELINE).exists()


def metrics(ok=100, errors=0, fast=100):
    return f"""\
# TYPE http_requests_total counter
http_requests_total{{route="/a/{{id}}",status="200"}} {ok}
http_requests_total{{route="/a",status="503"}} {errors}
http_requests_created{{status="503"}} 1.7e9
broken{{ 1
# TYPE http_request_duration_seconds histogram
http_request_duration_seconds_bucket{{route="/a",le="0.1"}} {fast / 2}
http_request_duration_seconds_bucket{{route="/b",le="0.1"}} {fast / 2}
http_request_duration_seconds_bucket{{route="/a",le="1.0"}} 100
http_request_duration_seconds_bucket{{route="/a",le="+Inf"}} 100
http_request_duration_seconds_count{{route="/a"}} 100
"""


@pytest.mark.parametrize(
    ("text", "traffic"),
    [
        (metrics(), (0, 95)),
        (metrics(93, 7, fast=90), (7, 550)),
        (metrics().replace("\n", "\r\n"), (0, 95)),
        (metrics(fast=0).replace('"1.0"} 100', '"1.0"} 10'), (0, 1000)),
        (metrics(93, '7 # {trace_id="a1"} 1 1.7e9', fast=90), (7, 550)),
        (metrics().replace('"+Inf"} 100', '"+Inf"} 100 # {trace_id="a1"} 0.4'), (0, 95)),
        ("http_requests_total 5", (None, None)),
        ("", (None, None)),
    ],
)
def test_error_rate_and_p95(text, traffic):
    assert parse_traffic(text) == traffic


@pytest.mark.parametrize(
    ("answer", "mode", "verdict", "breaches", "status"),
    [
        ((200, metrics(99, 1)), "full", "pass", [], "PASS"),
        ((200, metrics(98, 2)), "full", "fail", ["error_rate"], "FAIL"),
        ((200, metrics(98, 2)), "lean", "fail", ["error_rate"], "WARN"),
        ((200, metrics(fast=0)), "full", "warn", ["p95"], "WARN"),
        ((200, metrics(0)), "full", "warn", [], "WARN"),
        ((200, "http_requests_total{ oops"), "full", "unreachable", [], "WARN"),
        ((404, ""), "full", "unreachable", [], "WARN"),
    ],
)
def test_the_slo_check(site, app, answer, mode, verdict, breaches, status):
    app.routes["GET /metrics"] = answer
    site.manifest(observability={"metrics_path": "/metrics"})
    evaluation = site.run(mode)
    assert outcome(evaluation, "slo").status == status
    assert failing_layer(evaluation) == ("slo" if status == "FAIL" else None)
    assert (site.read(SLO)["verdict"], site.read(SLO)["breaches"]) == (verdict, breaches)
    assert len(app.heard("GET /metrics")) == (3 if verdict == "unreachable" else 1)


def test_local_mode_scrapes_the_backend_even_behind_a_mount(site, app):
    app.routes["GET /back/stats"] = (307, "", {"Location": "/back/stats/"})
    app.routes["GET /back/stats/"] = (200, metrics(96, 4))
    site.manifest(
        verification={"mode": "local", "local": {"backend_url": f"{app.url}/back"}},
        observability={"enabled": True, "metrics_path": "/stats", "slo": {"error_rate_pct": 5}},
    )
    site.run()
    assert (site.read(SLO)["verdict"], site.read(SLO)["error_rate_pct"]) == ("pass", 4)


def test_observability_that_is_off_is_not_scraped(site, app):
    site.manifest(observability={"enabled": False})
    site.run()
    assert (site.read(SLO)["verdict"], app.heard("GET /metrics")) == ("disabled", [])
