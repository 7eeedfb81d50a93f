"""The installed releases. Each lies under its digest, so an update leaves older rules theirs."""

import json
import re
import shutil
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from protlog.kb.cache import cache_folder, file_digest, scratch_folder, store
from protlog.kb.databases.catalogue import DATABASES, Database
from protlog.kb.errors import InputError
from protlog.kb.files import opening, reading
lazy from protlog.kb.formats import external2go, obo, term_lists, uniprot
lazy from protlog.kb.search.domains import read_profiles

_VERSION = re.compile(
    r"^(?:data-version|!version date|!date|Pfam release *): *(\S+)|Swiss-Prot Release (\S+)"
    r'|<dbinfo (?=[^>]*dbname="INTERPRO")[^>]*version="([^"]+)"',
    re.MULTILINE,
)


class Release(NamedTuple):
    name: str
    version: str
    content: str
    installed: str
    source: str
    digest: str
    file: str

    @property
    def path(self) -> Path:
        return cache_folder() / "db" / self.digest / self.file


def _record(name: str) -> str:
    return f"db/{name}.json"


def releases() -> dict[str, Release]:
    """The current release of each database that is installed."""
    records = {name: cache_folder() / _record(name) for name in DATABASES}
    found = (Release(**json.loads(path.read_bytes())) for path in records.values() if path.exists())
    return {release.name: release for release in found if release.path.exists()}


def files_for(option: str) -> list[Path]:
    return [each.path for each in releases().values() if DATABASES[each.name].option == option]


def stated_version(text: str) -> str | None:
    return match[match.lastindex or 0] if (match := _VERSION.search(text)) else None


def install(database: Database, file: Path, source: str, version: str | None = None) -> Release:
    """Make a file the current release, once our own reader has read all of it."""
    with scratch_folder() as scratch:
        draft = Path(
            scratch,
            "swissprot.tsv"
            if database.option == "reference"
            else database.file.removesuffix(".gz"),
        )
        content = _check_and_copy(database, file, draft)
        version = version or stated_version(opening(file)) or "unstated"
        today = date.today().isoformat()
        release = Release(
            database.name, version, content, today, source, file_digest(draft), draft.name
        )
        store(f"db/{release.digest}/{release.file}", draft.replace)
    text = json.dumps(release._asdict(), indent=2)
    store(_record(database.name), partial(Path.write_text, data=text))
    return release


def _check_and_copy(database: Database, file: Path, copy: Path) -> str:
    """Say what the file holds."""
    if database.option == "reference":
        reference = uniprot.read_reference(file)
        if not reference.sequences:
            raise InputError("there are no sequences here. Download it with Sequence.", file)
        reference.write(copy)
        return f"{len(reference.entries)} entries"
    match database.name:
        case "go":
            count, unit = len(obo.read_obo(file).parents), "terms"
        case "interpro2go":
            count, unit = len(external2go.read_mapping(file).accessions), "mapped entries"
        case "kw2go":
            keys = external2go.read_mapping(file).keywords
            count, unit = sum(not key.startswith("kw-") for key in keys), "mapped keywords"
        case "interpro":
            count, unit = len(term_lists.read_terms(file).entries), "signatures"
        case _:
            count, unit = sum(1 for _ in read_profiles(file)), "profiles"
    if not count:
        raise InputError(f"there are no {unit} here. Give a file such as {database.file}.", file)
    with reading(file) as stream, copy.open("wb") as out:
        shutil.copyfileobj(stream, out)
    return f"{count} {unit}"


def remove(name: str) -> None:
    """Forget a database and delete its current release."""
    if not (release := releases().get(name)):
        raise InputError(f"{name} is not installed.")
    (cache_folder() / _record(name)).unlink()
    shutil.rmtree(release.path.parent)
