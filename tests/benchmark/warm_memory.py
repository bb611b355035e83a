"""Keeps a virtual machine's host from taking back the memory that a benchmark's files will need.

Linux hands the host each block of 2 MiB that has been free for two seconds. Writing a file into
such pages costs over four times as much, so a result would depend on what ran just before. A block
with one page in use is never handed over, and the kernel uses up such blocks first.
"""
import mmap
import os

BLOCK = 2 << 20
MOST_BYTES = 8 << 30

_kept = []


def add_option(parser):
    parser.add_argument("--cold", action="store_true",
                        help="let a virtual machine's host take back free memory")


def keep(options):
    """Lasts until the process ends, and holds one page in 512."""
    if options.cold:
        return
    size = min(os.sysconf("SC_AVPHYS_PAGES") * mmap.PAGESIZE // 2, MOST_BYTES) // BLOCK * BLOCK
    area = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    area.madvise(mmap.MADV_NOHUGEPAGE)
    area.madvise(mmap.MADV_DONTFORK)
    area[::mmap.PAGESIZE] = bytes(size // mmap.PAGESIZE)
    for start in range(0, size, BLOCK):
        area.madvise(mmap.MADV_DONTNEED, start + mmap.PAGESIZE, BLOCK - mmap.PAGESIZE)
    _kept.append(area)
