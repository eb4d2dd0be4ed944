"""The `mi-kh-tulu` command: run one job, and turn every way that it can end into a message and a status."""

import gc
import logging
import os
import signal
import sys
import traceback
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from mi_kh_tulu.cli.arguments import EXIT_STATUS
from mi_kh_tulu.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130
COMMANDS = ("init", "build", "verify", "card", "erase", "check", "clean", "score", "push", "pull")


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="mi-kh-tulu",
        description="Build, check and publish decontaminated machine translation data.",
        epilog=EXIT_STATUS,
    )
    top.add_argument("--version", action="store_true", help="print the version")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"mi_kh_tulu.cli.commands.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, epilog=EXIT_STATUS)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return top


def run() -> NoReturn:
    """The command as a process of its own."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logger = logging.getLogger("mi_kh_tulu")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Imports and logs make many objects and no garbage, so collecting as often as Python would only costs time.
    gc.set_threshold(1_000_000)
    # Both allocators would hand each batch's pages back. glibc's stops once it has seen a block this large freed.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "2000")
    bytes(31 << 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # It would start threads that we never use.
    status = main()
    gc.freeze()
    if status > 1:  # If standard output is what failed, Python would fail on it again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    arguments.argv = list(sys.argv[1:] if argv is None else argv)
    if arguments.version:
        print(import_module("importlib.metadata").version("mi_kh_tulu"))
        return 0
    if arguments.command is None:
        parser().print_help(sys.stderr)
        return BAD_INPUT
    try:
        ok = arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _fail("interrupted; no half-written file was left under a final name", INTERRUPTED)
    except MemoryError:
        return _fail("out of memory; free some, or use a smaller test set or fewer cores")
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            return _fail("the output was closed before all of it was written")
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    except Exception:  # Python's own status for a crash is 1, which a script would take for "leaks found".
        traceback.print_exc()
        return _fail("this is a fault in mi-kh-tulu; please report it with the lines above")
    return 0 if ok else 1


def _fail(message: str, status: int = BAD_INPUT) -> int:
    from mi_kh_tulu.cli.display import tell

    tell(f"error: {message}")
    return status
