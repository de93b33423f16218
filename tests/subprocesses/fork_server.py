"""Imports the slow libraries once, then forks a process for each request on standard input. Never imports hf_relex.

Every look-up and connection is written to `$CONNECTIONS_FILE`, and any that would leave this machine is refused.
"""

import json
import os
import signal
import sys
import traceback
from pathlib import Path


def guard(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    with Path(os.environ["CONNECTIONS_FILE"]).open("a") as file:
        print(event, host, file=file)
    if host not in ("127.0.0.1", "localhost"):
        raise OSError(f"the tests may not connect to {host}")


def run(request):
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    output = os.open(request["output"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.chdir(request["cwd"])
    os.environ.update(request["env"])
    status = 0
    try:
        exec(compile(request["code"], "<test>", "exec"), {"__name__": "__main__", **request["names"]})
    except SystemExit as exit_:
        status = exit_.code or 0
        if isinstance(status, str):
            print(status)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def serve():
    sys.addaudithook(guard)
    import datasets  # noqa: F401
    from transformers import BertModel, Trainer, pipeline  # noqa: F401

    for line in sys.stdin:
        children = [os.fork() or run(request) for request in json.loads(line)]

        def kill_children(*_, children=children):
            for child in children:
                os.killpg(child, signal.SIGKILL)

        signal.signal(signal.SIGALRM, kill_children)
        signal.alarm(int(sys.argv[1]))
        statuses = []
        while children:
            statuses.append(os.waitstatus_to_exitcode(os.waitpid(children[0], 0)[1]))
            children.pop(0)
        signal.alarm(0)
        print(json.dumps(statuses), flush=True)


if __name__ == "__main__":
    serve()
