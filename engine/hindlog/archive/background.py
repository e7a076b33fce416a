"""The process that goes on with an ingest after the command that started it has answered."""

import sys

from hindlog.archive.facade import Archive

if __name__ == "__main__":
    with Archive(sys.argv[1]) as archive:
        archive.mirror.ingest([], wait=False)
