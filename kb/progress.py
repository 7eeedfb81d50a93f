"""Progress bars for the steps that can take minutes."""

import logging
import sys
from typing import NoReturn

lazy from tqdm import tqdm

log = logging.getLogger(__name__)


def progress(unit: str, total: int | None = None) -> tqdm[NoReturn]:
    """A bar on standard error, shown whenever log messages are. A log file gets few updates."""
    return tqdm(
        total=total,
        unit=f" {unit}",
        disable=not log.isEnabledFor(logging.INFO),
        mininterval=0.2 if sys.stderr.isatty() else 20,
        maxinterval=60,
    )
