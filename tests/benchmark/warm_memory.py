"""Keeps a virtual machine's host from taking back the memory that a benchmark's files will need.

Linux hands the host each block of 2 MiB that has been free for two seconds. Writing a file into
such pages costs over four times as much, so a result would depend on what ran just before. A block
with one page in use is never handed over, and the kernel uses up such blocks first.
"""
import ctypes
import fcntl
import mmap
import os

BLOCK = 2 << 20
MOST_BYTES = 8 << 30
PAGES_IN_A_PIPE = 256


def add_option(parser):
    parser.add_argument("--cold", action="store_true",
                        help="let a virtual machine's host take back free memory")


def pin(addresses):
    """The kernel would soon gather these pages, but it cannot move one that a pipe refers to."""
    vectors = [number for address in addresses for number in (address, 1)]
    _, pipe = os.pipe()
    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PAGES_IN_A_PIPE * mmap.PAGESIZE)
    if ctypes.CDLL(None).vmsplice(pipe, (ctypes.c_size_t * len(vectors))(*vectors), len(addresses),
                                  os.SPLICE_F_NONBLOCK) != len(addresses):
        raise OSError("cannot keep memory from the host; try --cold")


def keep(options):
    """Lasts until the process ends, and holds one page in 512."""
    if options.cold:
        return
    size = min(os.sysconf("SC_AVPHYS_PAGES") * mmap.PAGESIZE // 2, MOST_BYTES)
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) as area:
        area.madvise(mmap.MADV_NOHUGEPAGE)
        area[::mmap.PAGESIZE] = bytes(size // mmap.PAGESIZE)
        start = ctypes.addressof(ctypes.c_char.from_buffer(area))
        addresses = range(start, start + size, BLOCK)
        for first in range(0, len(addresses), PAGES_IN_A_PIPE):
            pin(addresses[first:first + PAGES_IN_A_PIPE])
