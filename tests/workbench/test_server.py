import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from protlog.engine.rules import Annotator
from protlog.engine.survey import Survey
from protlog.kb.errors import InputError
from protlog.report import views
from protlog.report.server.access import Access


def listed(client, **query):
    page = client.get("/api/proteins", params=query).json()
    return [row["protein"] for row in page["rows"]]


def decisions(client, protein):
    row = client.get("/api/protein", params={"protein": protein}).json()
    return {each["class"]: each["verdict"] for each in row["decisions"]}


def post(client, path, status=200, **body):
    response = client.post(f"/api/{path}", json=body)
    assert response.status_code == status, response.text
    return response.json()


def test_finding_proteins(small, connect):
    client, kinases = connect(), ["k1", "k2", "P0A796"]
    assert listed(client, search="PHOSPHOFRUCTO about") == kinases
    assert listed(client, **{"class": "GO:0003674"}, offset=1, limit=1) == ["k2"]
    assert listed(client, sort="protein", descending=True)[:2] == ["rib", "P0A796"]
    assert listed(client, sort="uncertainty")[0] == small.nasty_id
    assert listed(client, sort="known") == ["k2", "k1", "P0A796", small.nasty_id, "rib"]
    assert listed(client, show="differing") == listed(client, show="suspects") == ["k2"]
    proof = client.get("/api/proof", params={"protein": small.nasty_id}).json()
    assert (proof["protein"], proof["calls"][0]["name"]) == (small.nasty_id, small.nasty_text)
    why_not = client.get("/api/proof", params={"protein": "k1", "class": small.ribosome}).json()
    assert why_not["answer"] == "not_called"
    assert client.get("/api/proof", params={"protein": "_"}).status_code == 404
    assert client.get("/api/evaluation").json()["hP"] == 0.5
    assert "/api/decide" in client.get("/api/openapi.json").json()["paths"]


def test_accepting_a_rule_spares_decisions_and_is_undone_at_once(small, connect):
    client = connect()
    rule = client.get("/api/protein?protein=k1").json()["calls"][0]["rule"]
    (record,) = (each for each in client.get("/api/rules").json() if each["id"] == rule)
    assert [record[key] for key in ("right", "seen", "calls", "judged", "correct")] == [
        20,
        20,
        3,
        2,
        1,
    ]
    post(client, "decide", protein="k2", reject=[small.kinase], accept=[small.transport])
    done = post(client, "accept-rule", rule=rule)
    assert (done["count"], listed(client, status="decided")) == (2, ["k1", "k2", "P0A796"])
    assert decisions(client, "k2") == {small.kinase: "rejected", small.transport: "accepted"}
    post(client, "accept-rule", 409, rule=rule)
    post(client, "undo", action=done["action"])
    assert listed(client, status="decided") == ["k2"]
    assert [each["count"] for each in client.get("/api/history").json()] == [2, 2, 2]


def test_accepting_a_rule_does_not_overrule_a_rejected_ancestor(connect):
    client = connect()
    post(client, "decide", protein="k1", reject=["GO:0003674"])
    rule = client.get("/api/protein?protein=k1").json()["calls"][0]["rule"]
    assert post(client, "accept-rule", rule=rule)["count"] == 2
    assert decisions(client, "k1") == {"GO:0003674": "rejected"}


def test_bad_decisions_are_refused(small, connect):
    client = connect()
    post(client, "decide", 404, protein="nobody", accept=[small.kinase])
    post(client, "decide", 400, protein="k1")
    post(client, "decide", 400, protein="k1", accept=[small.kinase], reject=[small.kinase])
    assert small.kinase in post(client, "decide", 400, protein="k1", accept=["GO:016301"])["detail"]
    post(client, "decide", 422, protein="k1", accepts=[small.kinase])
    broken = '{"protein": "k1", "accept": ["GO:0016301"], "comment": "\\ud800"}'
    sent = client.post("/api/decide", content=broken, headers={"Content-Type": "application/json"})
    assert (sent.status_code, client.get("/api/history").json()) == (422, [])
    for path, key in {"jobs": "sequences", "accept-rule": "rule"}.items():
        broken, headers = f'{{"{key}": "\\ud800"}}', {"Content-Type": "application/json"}
        assert client.post(f"/api/{path}", content=broken, headers=headers).status_code == 422


def test_decisions_outlive_the_rules_but_not_the_sequences(small, connect, write):
    first = connect()
    post(first, "decide", protein=small.nasty_id, accept=[small.transport], comment="sure")
    stricter = small.rules.read_text().replace("call_threshold(0.75)", "call_threshold(0.99)")
    with Annotator(write("new.pl", stricter), [small.genome]) as annotator:
        second = connect(Survey(annotator))
        row = second.get("/api/protein", params={"protein": small.nasty_id}).json()
        assert (row["calls"], row["decisions"][0]["confidence"], row["decided"]) == ([], 0.9, True)
        assert small.transport in second.get("/api/export/tsv").text
        stale = {"Protlog-Edition": first.get("/api/overview").json()["edition"]}
        assert second.post("/api/undo", json={"action": 1}, headers=stale).status_code == 412
        assert connect().get("/api/history", headers=stale).status_code == 200
        post(second, "decide", protein="k1", reject=[small.kinase])
    assert decisions(first, "k1") == {small.kinase: "rejected"}
    other = write("other.pl", small.genome.read_text().replace("'MKV'", "'MAAA'"))
    with (
        Annotator(small.rules, [other]) as annotator,
        pytest.raises(InputError, match="another seq"),
    ):
        connect(Survey(annotator))


def test_foreign_hosts_and_origins_are_refused(small, connect):
    client = connect()
    body = {"protein": "k1", "accept": [small.kinase]}
    for headers, status in [
        ({"Host": "rebound.example:8765"}, 400),
        ({"Host": "127.0.0.1.rebound.example"}, 400),
        ({"Host": "["}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ]:
        assert client.get("/api/proteins", headers=headers).status_code == status
        assert client.post("/api/decide", json=body, headers=headers).status_code == status
    assert client.post("/api/jobs", content=b" " * 8_000_001).status_code == 413
    assert client.get("/api/history").json() == []
    tunnel = {"Host": "localhost:1234", "Origin": "http://localhost:1234"}
    assert client.post("/api/decide", json=body, headers=tunnel).status_code == 200


def test_beyond_loopback_a_token_is_needed(connect):
    assert Access("127.0.0.1").token is Access("::1").token is Access("localhost").token is None
    assert Access("127.0.0.1", ["proxy.example"]).token and Access("").token
    with pytest.raises(InputError, match="too short"):
        Access("0.0.0.0", token="secret")
    access = Access("0.0.0.0", ["lab.example"])
    client = connect(access=access)
    for path in ("/", "/?token=wrong", "/api/proteins", "/api/openapi.json", "/api/export/tsv"):
        assert client.get(path).status_code == 401
    bearer = {"Authorization": f"Bearer {access.token}"}
    for host, status in {"lab.example": 200, "192.0.2.1:8765": 200, "other.example": 400}.items():
        assert client.get("/api/proteins", headers=bearer | {"Host": host}).status_code == status
    assert "token" not in str(client.get(f"/?token={access.token}").url)
    assert client.get("/api/proteins").status_code == 200


def test_the_console_only_reads_and_is_kept_within_limits(small, connect, tmp_path, monkeypatch):
    client, mark = connect(), tmp_path / "mark"

    def ask(goal, status=200, **more):
        return post(client, "console", status, goal=goal, **more)[
            "text" if status == 200 else "detail"
        ]

    for goal in (
        f"shell('touch {mark}')",
        f"tell('{mark}')",
        f"open('{small.genome}', read, In), read(In, Term)",
        f"consult('{small.genome}')",
        "retractall(rule(_, _, _, _, _))",
        "assertz(call_threshold(0))",
        "halt",
    ):
        assert "nothing was run" in ask(goal, 400)
    assert "cannot be checked" in ask(f"atom_concat(te, ll, N), G =.. [N, '{mark}'], G", 400)
    assert not mark.exists()
    assert ask("between(1, inf, X)", limit=2) == "X = 1.\nX = 2.\n"
    assert "is called GO:0016301" in ask("explain(k1)")
    monkeypatch.setattr("protlog.report.server.console.MOST_MEMORY", 50 * 2**20)
    doubling = "length(L, 30), foldl([_, A, B]>>atom_concat(A, A, B), L, x, _)"
    assert "50 MB of memory" in ask(doubling, 400)
    assert "printed more" in ask("repeat, format('~*c', [100000, 0'x]), fail", 400)
    assert ask(f"predict(k1, '{small.kinase}', C)") == "C = 1.0.\n"


def test_a_goal_that_loops_is_stopped(connect):
    goal = "catch((repeat, fail), _, (repeat, fail))"
    assert "0.2 s" in post(connect(time_limit=0.2), "console", 400, goal=goal)["detail"]


def test_pasted_sequences_are_annotated_in_the_background(small, connect):
    client = connect()
    refusal = post(client, "jobs", 400, sequences=">a\nMK1")["detail"]
    assert refusal.startswith("sequences.faa:2: '1' is not an amino acid")
    scan = "new\tmd5\t5\tPfam\tPF00365\tPFK\t1\t5\t1e-9\tT\t01-01-2020\tIPR000023\tPFK domain\n"
    job = post(client, "jobs", 202, sequences=">new my enzyme\nMKRIL\n", interpro=scan)
    assert job["state"] == "waiting" and listed(client, limit=1) == ["k1"]
    deadline = time.monotonic() + 120
    while job["state"] in ("waiting", "running") and time.monotonic() < deadline:
        time.sleep(0.1)
        job = client.get(f"/api/jobs/{job['id']}").json()
    assert job["problem"] == ""
    (row,) = job["rows"]
    assert (row["description"], row["calls"][0]["class"]) == ("my enzyme", small.kinase)
    assert row["proof"]["text"].startswith("new is called")


def test_requests_that_come_together_share_one_audit(connect, monkeypatch):
    audits, audit_rules, client = [], views.audit_rules, connect()

    def slow(*args, **options):
        audits.append(args)
        time.sleep(0.3)
        return audit_rules(*args, **options)

    monkeypatch.setattr(views, "audit_rules", slow)
    with ThreadPoolExecutor(3) as pool:
        pages = list(pool.map(client.get, ["/api/proteins?show=suspects"] * 3))
    assert [each.status_code for each in pages] == [200] * 3
    assert len(audits) == 1
