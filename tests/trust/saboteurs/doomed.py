#!/usr/bin/python3
"""doomed.py HOST PORT COMMAND...: becomes COMMAND. If the file `doomed` exists, it is killed soon after it serves."""

import os
import signal
import socket
import sys
import time

host, port, *command = sys.argv[1:]
server = os.getpid()
if os.path.exists("doomed") and os.fork() == 0:
    for _ in range(3000):
        with socket.socket() as probe:
            if probe.connect_ex((host, int(port))) == 0:
                break
        time.sleep(0.02)
    time.sleep(0.3)
    os.kill(server, signal.SIGKILL)
    sys.exit()
os.execvp(command[0], command)
