"""A real Virtuoso of its own, on free loopback ports and in a temporary folder."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

INSTALLED = bool(shutil.which("virtuoso-t"))
USER, PASSWORD = "publisher", "a-long-test-password"

SETTINGS = """
[Database]
DatabaseFile = virtuoso.db
TransactionFile = virtuoso.trx
ErrorLogFile = virtuoso.log
TempStorage = Temporary
[Temporary]
DatabaseFile = temporary.db
TransactionFile = temporary.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = {buffers}
MaxDirtyBuffers = {dirty_buffers}
MaxSortedTopRows = {sorted_rows}
CaseMode = 2
CheckpointInterval = 0
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerRoot = .
MaxClientConnections = 10
MaxKeepAlives = 10
KeepAliveTimeout = 10
[SPARQL]
ResultSetMaxRows = {rows}
MaxQueryExecutionTime = 60
"""


@dataclass
class Virtuoso:
    url: str
    """With no closing slash."""
    sql_port: int

    def sql(self, statements):
        command = ["isql-vt", f"127.0.0.1:{self.sql_port}", "dba", "dba"]
        result = subprocess.run(command, input=statements + "\n", capture_output=True, text=True, check=True)
        assert "*** Error" not in result.stdout + result.stderr, result.stdout + result.stderr
        return result.stdout


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


@contextmanager
def running(folder, *, rows=10_000, sorted_rows=10_000, buffers=10_000):
    """The default limits are those of Debian's own settings. A buffer is 8 KB."""
    sql_port, http_port = free_ports(2)
    limits = {"rows": rows, "sorted_rows": sorted_rows, "buffers": buffers, "dirty_buffers": buffers * 3 // 4}
    (folder / "virtuoso.ini").write_text(SETTINGS.format(sql_port=sql_port, http_port=http_port, **limits))
    log = folder / "output.log"
    with log.open("w") as output:
        process = subprocess.Popen(["virtuoso-t", "+foreground"], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while "Server online at" not in log.read_text().replace("HTTP server online", ""):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        server = Virtuoso(f"http://127.0.0.1:{http_port}", sql_port)
        server.sql(f"DB.DBA.USER_CREATE('{USER}', '{PASSWORD}');\nGRANT SPARQL_UPDATE TO \"{USER}\";")
        yield server
    finally:
        process.kill()
        process.wait()
