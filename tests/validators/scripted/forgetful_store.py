#!/usr/bin/python3
"""A client for script.validator whose system is a folder of files: forgetful_store.py MODEL [forgets|cuts]

With `forgets`, the keys that are older than the file `bug` are absent. With `cuts`, values are cut at 8 bytes.
"""

import json
import os
import pathlib
import sys
from typing import Any

model, *bugs = sys.argv[1:]
folder = pathlib.Path(os.environ["FAILOVER_RUN_DIR"]) / "store"
folder.mkdir(exist_ok=True)
marker = pathlib.Path("bug")


def lines_of(path: pathlib.Path) -> list[str]:
    if not path.exists() or ("forgets" in bugs and marker.exists() and path.stat().st_mtime < marker.stat().st_mtime):
        return []
    # The last line may still be on its way.
    return path.read_text().split("\n")[:-1]


print(json.dumps({"model": model, "promise": "durable"}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    file = folder / request["key"].replace("/", "_")
    value: Any = None
    if request["f"] == "read":
        lines = lines_of(file)
        value = lines if model == "set" else (lines[-1] if lines else None)
    else:
        with file.open("a") as out:
            out.write(request["value"][: 8 if "cuts" in bugs else None] + "\n")
    print(json.dumps({"id": request["id"], "type": "ok", "value": value}), flush=True)
