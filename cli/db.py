"""`protlog db`: keep Swiss-Prot, GO, the mappings and Pfam in the user's cache."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from protlog.kb.databases.catalogue import DATABASES, database_named
lazy from protlog.kb.cache import cache_folder
lazy from protlog.kb.databases import download, installed
lazy from protlog.kb.databases.installed import Release, install, releases

log = logging.getLogger(__name__)

app = Typer(help="Install the databases that `protlog facts` uses.", no_args_is_help=True)

Name = Annotated[str, Argument(metavar="NAME", help=f"One of {', '.join(DATABASES)}.")]


@app.command()
def fetch(
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help=f"[default: {' '.join(DATABASES)}]")
    ] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A folder with the publishers' files in it.")
    ] = None,
) -> None:
    """Download databases from their publishers, and check them."""
    for database in [database_named(name) for name in names or DATABASES]:
        release = download.fetch(database, mirror)
        log.info(f"Installed {release.name} {release.version}: {release.content}")


@app.command()
def add(
    name: Name,
    file: Annotated[Path, Argument(metavar="FILE", help="The publisher's file, or a part of it.")],
    version: Annotated[str | None, Option(help="The release. [default: the file's own]")] = None,
) -> None:
    """Install a database from a file that you have."""
    release = install(database_named(name), file, str(file.absolute()), version)
    log.info(f"Installed {release.name} {release.version}: {release.content}")


@app.command("list")
def list_() -> None:
    """Show what is installed, in which version and from where."""
    installed = releases()
    log.info(f"The cache is {cache_folder()}")
    print(*Release._fields[:-1], sep="\t")
    for name in DATABASES:
        print(*installed[name][:-1] if name in installed else (name, "not installed"), sep="\t")


@app.command()
def remove(name: Name) -> None:
    """Delete a database's current release."""
    installed.remove(database_named(name).name)
