"""`protlog db`, against a server on loopback and local files."""

import gzip
import hashlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from protlog.kb.databases import installed
from protlog.kb.databases.catalogue import DATABASES
from protlog.kb.databases.download import fetch
from protlog.kb.errors import InputError

pytestmark = pytest.mark.usefixtures("empty_cache")

GO = "format-version: 1.2\ndata-version: releases/2024-01-17\n[Term]\nid: GO:0000001\nname: one\n"
ENTRY = """\
ID   A_B   Reviewed;  90 AA.
AC   P12345;
KW   Transport.
SQ   SEQUENCE   90 AA;  1 MW;  0 CRC64;
     {}
//
"""
INTERPRO = """<interprodb><release><dbinfo version="98.0" dbname="INTERPRO"/></release>
<interpro id="IPR000002"><member_list><db_xref dbkey="PF00000"/></member_list></interpro>
</interprodb>"""


@pytest.fixture
def mirror():
    """Serves `files`, each only after the `faults` that are listed for it: cut or busy."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            fault = next(server.faults.get(name, iter([])), None)
            if name not in server.files or fault == "busy":
                self.send_error(503 if fault else 404)
                return
            self.send_response(200)
            self.send_header("Content-Length", len(server.files[name]))
            self.end_headers()
            self.wfile.write(server.files[name][: -9 if fault else None])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults = {"go-basic.obo": GO.encode()}, {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy_or_waiting(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)


def md5(data):
    return hashlib.md5(data).hexdigest()


def test_fetched_databases_have_versions_and_serve_facts(protlog, mirror, profiles, write):
    hmm, members = profiles()
    swissprot = gzip.compress(ENTRY.format("W" * 9 + members["m0"][9:]).encode())
    pfam = gzip.compress(hmm.read_bytes())
    mirror.files |= {
        "uniprot_sprot.dat.gz": swissprot,
        "reldate.txt": b"UniProtKB/Swiss-Prot Release 2024_01 of 24-Jan-2024\n",
        "interpro2go": b"!date: 2024/01/02 10:00\nInterPro:IPR000002 A > GO:one ; GO:0000001\n",
        "uniprotkb_kw2go": b"UniProtKB-KW:KW-0813 Transport > GO:one ; GO:0000001\n",
        "interpro.xml.gz": gzip.compress(INTERPRO.encode()),
        "Pfam-A.hmm.gz": pfam,
        "md5_checksums": f"{'0' * 32}  Pfam-A.hmm.dat.gz\n{md5(pfam)}  Pfam-A.hmm.gz\n".encode(),
        "Pfam.version.gz": gzip.compress(b"Pfam release       : 36.0\n"),
    }
    assert "100%" in protlog("db", "fetch", "--mirror", mirror.url).stderr
    rows = [line.split("\t")[:3] for line in protlog("db", "list").stdout.splitlines()[1:]]
    assert rows == [
        ["swissprot", "2024_01", "1 entries"],
        ["go", "releases/2024-01-17", "1 terms"],
        ["interpro2go", "2024/01/02", "1 mapped entries"],
        ["kw2go", "unstated", "1 mapped keywords"],
        ["interpro", "98.0", "1 signatures"],
        ["pfam", "36.0", "2 profiles"],
    ]
    result = protlog("facts", write("p.faa", f">p\n{members['m0']}\n"))
    assert "small one" not in result.stderr
    for fact in ("blastmatchGo(p, 'GO:0000001', 1.0)", "interpro(p, 'GO:0000001')"):
        assert fact in result.stdout


def test_a_download_that_fails_or_breaks_off_is_tried_again(mirror):
    mirror.faults["go-basic.obo"] = iter(["busy", "cut"])
    assert fetch(DATABASES["go"], mirror.url).path.read_text() == GO


@pytest.mark.parametrize(
    ("content", "faults", "message"),
    [
        (GO + "\n", ["cut"] * 9, "cannot fetch this"),
        (GO + "\n", ["busy"] * 9, r"cannot fetch this \(Service Unavailable"),
        ("<html>Sign in</html>", [], r"\d/go-basic.obo: there is no \[Term\]"),
    ],
)
def test_a_failed_update_leaves_the_installed_release(
    mirror, empty_cache, content, faults, message
):
    release = fetch(DATABASES["go"], mirror.url)
    before = sorted(empty_cache.rglob("*"))
    mirror.files["go-basic.obo"], mirror.faults["go-basic.obo"] = content.encode(), iter(faults)
    with pytest.raises(InputError, match=message):
        fetch(DATABASES["go"], mirror.url)
    assert (installed.releases(), sorted(empty_cache.rglob("*"))) == ({"go": release}, before)


@pytest.mark.parametrize("right", [True, False])
def test_the_published_checksum_decides(mirror, right):
    entry = gzip.compress(ENTRY.format("MKLEWYHFC" * 10).encode())
    sums = {"other.gz": md5(b""), "uniprot_sprot.dat.gz": md5(entry if right else b"x")}
    files = (f'<file name="{name}">\n<hash type="md5">{sums[name]}</hash></file>' for name in sums)
    mirror.files |= {"uniprot_sprot.dat.gz": entry, "RELEASE.metalink": "".join(files).encode()}
    if right:
        assert fetch(DATABASES["swissprot"], mirror.url).content == "1 entries"
    else:
        with pytest.raises(InputError, match="does not have the checksum"):
            fetch(DATABASES["swissprot"], mirror.url)


def test_a_local_file_installs_as_a_fetched_one_does(protlog, mirror, write):
    fetched = fetch(DATABASES["go"], mirror.url)
    protlog("db", "remove", "go")
    assert not fetched.path.exists()
    path = write("mine.obo", GO)
    protlog("db", "add", "go", path)
    assert installed.releases() == {"go": fetched._replace(source=str(path))}
    assert "Did you mean swissprot?" in protlog("db", "add", "swisprot", path, ok=False).stderr
