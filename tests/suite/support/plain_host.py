"""Serves the sample room of the plain host, and runs each line of input as Python on it.

Arguments: the path of plain_host.py, and `stream` or `no-stream`.
"""

import runpy
import sys
import threading

plain = runpy.run_path(sys.argv[1])
room = plain["sample"](40)
host = plain["Host"](room, stream=sys.argv[2] == "stream")
plan = next(action for action in room.actions.values() if action["status"] == "in_review")
threading.Thread(target=host.serve_forever, daemon=True).start()
print(host.url, plain["TOKEN"], flush=True)
for line in sys.stdin:
    exec(line)
    print("ok", flush=True)
