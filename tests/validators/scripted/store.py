#!/usr/bin/python3
"""A client for script.validator whose system is an SQLite file: store.py MODEL PROMISE OPERATION...

While a file called `bug` exists in the working directory, it has the bug that the file names.
"""

import json
import os
import pathlib
import sqlite3
import sys
import time
from typing import Any

model, promise, *operations = sys.argv[1:]
database = sqlite3.connect(os.environ["FAILOVER_RUN_DIR"] + "/store.db", isolation_level=None, timeout=30)
database.execute("PRAGMA synchronous = OFF")
database.execute("CREATE TABLE IF NOT EXISTS store (key TEXT PRIMARY KEY, value TEXT)")


def present_bug() -> str:
    try:
        return pathlib.Path("bug").read_text().strip()
    except FileNotFoundError:
        return ""


def changed(function: str, old: Any, argument: Any, bug: str) -> Any:
    match function:
        case "cas":
            return argument[1]
        case "append":
            return argument + (old or "") if bug == "prepends" else (old or "") + argument
        case "add":
            return (old or []) + [argument] * (2 if bug == "repeats" else 1)
        case "next":
            return (old or 0) + (0 if bug == "repeats" else 1)
    return argument


def stored(key: str) -> Any:
    row = database.execute("SELECT value FROM store WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else None


def store(key: str, value: Any) -> None:
    database.execute("REPLACE INTO store VALUES (?, ?)", (key, json.dumps(value)))


def transact(function: str, key: str, argument: Any, bug: str) -> Any:
    if os.environ["FAILOVER_ISOLATION"] not in ("", "serializable"):
        sys.exit("this store offers only serializable")
    if function == "balances":
        return {account: int(stored(f"{key}{account}")) for account in argument}
    if function == "open":
        for account, balance in argument.items():
            store(key + account, stored(key + account) or str(balance))
    elif function == "transfer":
        for side, sign in [("from", -1)] if bug == "drops" else [("from", -1), ("to", 1)]:
            account = f"{key}{argument[side]}"
            store(account, str(int(stored(account)) + sign * argument["amount"]))
    else:
        for step in argument:
            elements = json.loads(f"[{stored(f'{key}{step[1]}') or ''}]")
            if step[0] == "r":
                step[2] = elements
            elif bug != "drops":
                store(f"{key}{step[1]}", ",".join(map(str, elements + [step[2]])))
    return argument


def perform(operation: dict[str, Any], bug: str) -> dict[str, Any]:
    function, key = operation["f"], operation.get("key", "")
    argument: Any = operation.get("value")
    if function in ("txn", "open", "transfer", "balances"):
        return {"type": "ok", "value": transact(function, key, argument, bug)}
    old = stored(key)
    if function == "read":
        shown = {"forgets": None, "invents": (old or []) + ["stranger"] if model == "set" else "stranger"}
        return {"type": "ok", "value": shown.get(bug, old)}
    if function == "cas" and old != argument[0]:
        return {"type": "fail", "error": "another value"}
    new = changed(function, old, argument, bug)
    if bug != "drops":
        store(key, new)
    return {"type": "fail" if bug == "denies" else "ok", "value": new}


print(json.dumps({"model": model, "promise": promise, "operations": operations}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if request["f"] not in operations:
        sys.exit(f"{request['f']} was not offered")
    bug = present_bug()
    if bug == "crashes":
        raise RuntimeError("a mistake in the client")
    if bug == "hangs":
        time.sleep(600)
    database.execute("BEGIN IMMEDIATE")
    answer = perform(request, bug)
    database.execute("COMMIT")
    print(json.dumps({"id": request["id"], **answer}), flush=True)
