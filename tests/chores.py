"""Work for the tests of worker processes, which can only run what they can import."""

import os
import sys
import time

import psutil


def echo(value, progress):
    print("noise on standard output")
    return value


def fail(error, progress):
    raise error


def linger(progress):
    progress(0.5, str(os.getpid()))
    time.sleep(120)


def look_around(progress):
    """The worker's priority, and what a library would find on its standard input."""
    return psutil.Process().nice(), sys.stdin.read()


def die(progress, unless=None):
    """Be killed, as by a system short of memory, but only once if given a file to mark."""
    if unless and unless.exists():
        return "second try"
    if unless:
        unless.touch()
    psutil.Process().kill()
    return None
