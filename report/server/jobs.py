"""Annotating pasted sequences in the background, one job at a time."""

import secrets
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from protlog.engine.rules import Annotator
from protlog.engine.survey import Json, Survey
from protlog.kb.errors import InputError
from protlog.kb.formats.fasta import read_fasta
from protlog.report.server.desk import NotFoundError
from protlog.report.server.processes import spawn
from protlog.report.views import Views

Opener = Callable[[Path, Path | None, bool], AbstractContextManager[Annotator]]
"""Takes a FASTA file, InterProScan's output if any, and `any_evidence`. It must pickle."""

MOST_SEQUENCES = 1000
_MOST_WAITING, _MOST_KEPT = 5, 20
_FASTA, _INTERPRO = "sequences.faa", "interproscan"


class Jobs:
    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self._jobs: dict[str, Json] = {}
        self._turn, self._listing = threading.Lock(), threading.Lock()

    def get(self, name: str) -> Json:
        if name not in self._jobs:
            raise NotFoundError("there is no such job. Jobs end with the server that ran them.")
        return self._jobs[name]

    def submit(self, sequences: str, interpro: str, any_evidence: bool) -> Json:
        folder = TemporaryDirectory(prefix="protlog-")
        try:
            count = _save(Path(folder.name), sequences, interpro)
            job: Json = {"id": secrets.token_hex(8), "state": "waiting", "sequences": count}
            self._list(job)
        except InputError as error:
            folder.cleanup()
            raise InputError(_without_folder(error, folder.name)) from None
        threading.Thread(target=self._run, args=(job, folder, any_evidence), daemon=True).start()
        return job.copy()

    def _list(self, job: Json) -> None:
        with self._listing:
            ended = [
                name for name, each in self._jobs.items() if each["state"] in ("done", "failed")
            ]
            if len(self._jobs) - len(ended) >= _MOST_WAITING:
                raise InputError(f"{_MOST_WAITING} jobs are waiting already. Try again later.")
            for name in ended[:-_MOST_KEPT]:
                del self._jobs[name]
            self._jobs[job["id"]] = job

    def _run(self, job: Json, folder: TemporaryDirectory[str], any_evidence: bool) -> None:
        with self._turn, folder:
            self._jobs[job["id"]] = job | {"state": "running"}
            process, pipe = spawn(_annotate, self._opener, Path(folder.name), any_evidence)
            try:
                outcome = pipe.recv()
            except EOFError:
                outcome = {"state": "failed", "problem": "the job died. See the server's log."}
            self._jobs[job["id"]] = job | outcome
            process.join()


def _save(folder: Path, sequences: str, interpro: str) -> int:
    text = sequences.strip().lstrip("\ufeff")
    (folder / _FASTA).write_text(text if ">" in text else f">pasted\n{text}", "utf-8")
    if interpro.strip():
        (folder / _INTERPRO).write_text(interpro, "utf-8")
    count = len(read_fasta(folder / _FASTA))
    if count > MOST_SEQUENCES:
        message = f"these are {count} sequences, and {MOST_SEQUENCES} is the most for a job."
        raise InputError(f"{message} Give them to `protlog annotate`.")
    return count


def _annotate(pipe: Connection, opener: Opener, folder: Path, any_evidence: bool) -> None:
    interpro = folder / _INTERPRO if (folder / _INTERPRO).exists() else None
    try:
        with opener(folder / _FASTA, interpro, any_evidence) as annotator:
            views = Views(Survey(annotator))
            proofs = views.proofs(views.positions)
        rows = [row | {"proof": proofs[row["protein"]]} for row in views.rows]
        pipe.send({"state": "done", "any_evidence": any_evidence, "rows": rows})
    except InputError as error:
        pipe.send({"state": "failed", "problem": _without_folder(error, str(folder))})


def _without_folder(error: InputError, folder: str) -> str:
    return str(error).replace(str(Path(folder, "x"))[:-1], "")
