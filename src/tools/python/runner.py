"""Runs inside the sandbox. It is part of the snapshot, so it starts with no files of its own."""

import ast
import asyncio
import contextlib
import importlib
import inspect
import json
import linecache
import os
import random
import site
import socket
import sys
import traceback
import zipfile

# The standard library is shipped as source: what is imported here is compiled once, into the snapshot.
for _name in "collections csv dataclasses datetime decimal fractions glob hashlib pathlib statistics".split():
    importlib.import_module(_name)

WORK = "/work"

namespace = sys.modules["__main__"].__dict__
# The time and size of each file, as the host last knew it.
known = {}
runs = 0


def unavailable(*_):
    raise PermissionError("The sandbox has no network and cannot run programs.")


# Deno is what denies these. Its refusal is fatal to Pyodide, so they fail here first, and the state survives.
os.system = unavailable
for _name in ("bind", "connect", "connect_ex", "sendto"):
    setattr(socket.socket, _name, unavailable)


def start():
    # The snapshot holds the generator's state, which every interpreter would otherwise share.
    random.seed()


def stamp(path):
    found = os.stat(path)
    return found.st_mtime_ns, found.st_size


def copied_in(path):
    # The clock counts milliseconds, so an edit could otherwise leave the same stamp.
    earlier = os.stat(path).st_mtime - 1
    os.utime(path, (earlier, earlier))
    known[path] = stamp(path)


def install(wheel):
    with zipfile.ZipFile(wheel) as archive:
        for entry in archive.infolist():
            top, _, rest = entry.filename.partition("/")
            if top.endswith(".data") and rest.startswith("purelib/"):
                entry.filename = rest.removeprefix("purelib/")
            if not entry.is_dir():
                archive.extract(entry, site.getsitepackages()[0])
    os.remove(wheel)


def changed_files():
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(WORK) for name in names)
    now = {
        path: stamp(path)
        for path in paths
        if os.path.isfile(path) and not os.path.islink(path) and "/__pycache__/" not in path
    }
    changed = sorted(path for path in now if known.get(path) != now[path])
    known.clear()
    known.update(now)
    return changed


async def evaluate(source, name):
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree = compile(source, name, "exec", flags | ast.PyCF_ONLY_AST)
    parts = [(tree, "exec")]
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        parts.append((ast.Expression(tree.body.pop().value), "eval"))
    for code in [compile(node, name, mode, flags) for node, mode in parts]:
        value = eval(code, namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            value = await value
    return value


def describe(error):
    """The traceback with the user's frames only."""
    if isinstance(error, ModuleNotFoundError):
        # Pyodide advises installers that cannot work here.
        error.__notes__ = ['A pure-Python package can be named in "packages".']
    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    while pending:
        part = pending.pop()
        part.stack[:] = [frame for frame in part.stack if frame.filename.startswith(("<run ", WORK))]
        pending += filter(None, [part.__cause__, part.__context__, *(part.exceptions or [])])
    return "".join(report.format())


def reset_streams():
    """Flushes them, and undoes it if the code replaced, closed or detached one."""
    for number, name in enumerate(("stdout", "stderr"), 1):
        original = f"__{name}__"
        with contextlib.suppress(Exception):
            getattr(sys, name).flush()
        # A wrapper closes what it wraps when it is let go.
        setattr(sys, name, None)
        try:
            getattr(sys, original).flush()
        except Exception:
            setattr(sys, original, open(number, "w", buffering=1, encoding="utf-8", closefd=False))
        setattr(sys, name, getattr(sys, original))


def forget_folders():
    """Lets imports see new files. importlib.invalidate_caches() would also read the standard library's index again."""
    for path in [path for path in sys.path_importer_cache if ".zip" not in path]:
        del sys.path_importer_cache[path]


async def run(source, limit):
    global runs
    runs += 1
    os.makedirs(WORK, exist_ok=True)
    os.chdir(WORK)
    forget_folders()
    result = {}
    try:
        value = await evaluate(source, f"<run {runs}>")
        if value is not None:
            result["value"] = repr(value)
    except SystemExit as stop:
        if stop.code not in (None, 0):
            result["error"] = f"SystemExit: {stop.code}"
    except BaseException as error:
        result["error"] = describe(error)
    # Nothing may run on between calls, where no time limit applies.
    for task in asyncio.all_tasks() - {asyncio.current_task()}:
        task.cancel()
    reset_streams()
    texts = {key: text if len(text) <= limit else f"{text[:limit]}… [cut]" for key, text in result.items()}
    return json.dumps({**texts, "files": changed_files()})
