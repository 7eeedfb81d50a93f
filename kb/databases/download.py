"""Fetching a database from its publisher or a mirror."""

import logging
import re
from pathlib import Path

lazy import pooch
lazy import requests

from protlog.kb.cache import scratch_folder
from protlog.kb.databases.catalogue import Database
from protlog.kb.databases.installed import Release, install, stated_version
from protlog.kb.errors import InputError
from protlog.kb.files import read_text

_RETRIES = 3
_CHUNK = 1 << 20

log = logging.getLogger(__name__)


def fetch(database: Database, mirror: str | None = None) -> Release:
    """A mirror is one folder that holds the publishers' files under their own names."""
    folder = mirror.rstrip("/") + "/" if mirror else database.folder
    address = re.sub(r"//[^/]*@", "//", folder) + database.file  # without any password
    log.info(f"Fetching {address}")
    pooch.get_logger().setLevel(logging.WARNING)
    with scratch_folder() as scratch:

        def download(name: str, checksum: str | None = None, large: bool = False) -> Path:
            files = pooch.create(
                scratch,
                "",
                registry={name: checksum},
                urls={name: folder + name},
                retry_if_failed=_RETRIES * large,
            )
            bar = large and log.isEnabledFor(logging.INFO)
            return Path(files.fetch(name, downloader=pooch.HTTPDownloader(bar, _CHUNK)))

        def side_file(name: str) -> str:
            try:
                return read_text(download(name)) if name else ""
            except requests.RequestException:
                log.warning(f"note: {name} could not be fetched, and is done without.")
                return ""

        checksum = _checksum(side_file(database.checksums), database.file)
        version = stated_version(side_file(database.notes))
        try:
            file = download(database.file, checksum, large=True)
        except requests.RequestException as error:
            reason = getattr(error.response, "reason", None) or type(error).__name__
            remedy = (
                f"Try later, or download it yourself and run `protlog db add {database.name} FILE`."
            )
            raise InputError(f"cannot fetch this ({reason}). {remedy}", address) from None
        except ValueError:
            message = "this does not have the checksum that is published beside it. Try later."
            raise InputError(message, address) from None
        log.info(f"Checking {database.file}")
        try:
            return install(database, file, address, version)
        except InputError as error:
            raise InputError(str(error).replace(str(file), address)) from None


def _checksum(text: str, file: str) -> str | None:
    """From the output of md5sum, or from a Metalink."""
    name, md5 = re.escape(file), "([0-9a-f]{32})"
    listed = re.search(rf"{md5} +\*?(?:\S*/)?{name}\s*$", text, re.MULTILINE)
    linked = re.search(rf'name="{name}"(?:(?!</file>).)*?"md5">{md5}', text, re.DOTALL)
    return f"md5:{match[1]}" if (match := listed or linked) else None
