import os
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from lxml import html

from kg.storage.folder import GraphFolder
from kg.storage.links import Link
from loaders.links import store_links
from mathkg.commands.serve import command
from tests.server.support import ask, rows, serving, wait_until
from tests.support import ROOT, mathkg, write_jsonl


def generations(graph):
    return sorted(path.name for path in (graph / "generations").iterdir())


def test_a_load_is_picked_up_with_no_failed_request(graph_copy, tmp_path):
    added = write_jsonl(tmp_path / "new.jsonl", [{"id": "new", "title": "Black holes again", "classes": ["83C57"]}])
    loaded = threading.Event()

    def keep_asking(url):
        statuses = set()
        while not loaded.wait(0.01):
            statuses.add(requests.post(f"{url}/api/predict", json={"title": "black hole"}).status_code)
            statuses.add(ask(url, "ASK {}").status_code)
        return statuses

    with serving(graph_copy, workers=2) as server, ThreadPoolExecutor(2) as clients:
        asking = [clients.submit(keep_asking, server.url) for _ in range(2)]
        try:
            mathkg("load", graph_copy, added)
            for _ in range(5):
                assert requests.get(f"{server.url}/document/new").ok
                assert rows(server.url, "SELECT * { <document/new> dcterms:title ?title }")
        finally:
            loaded.set()
        assert [client.result() for client in asking] == [{200}, {200}]


def test_an_idle_server_lets_go_of_the_old_generation(graph_copy):
    with serving(graph_copy) as server:
        for path in ("sparql?query=ASK{}", "api/search?q=83", "class/none", "class/83C57?format=html", "dump.nt.gz"):
            requests.get(f"{server.url}/{path}")
        store_links(GraphFolder(graph_copy), [Link("black hole", "Q589", "dump")])
        wait_until(lambda: store_links(GraphFolder(graph_copy), []) == 0 and generations(graph_copy) == ["000002"])
        assert requests.get(f"{server.url}/api/term-classes?term=black hole").json()["qid"] == "Q589"


def test_a_graph_that_is_damaged_and_then_made_again(graph_copy, published_graph):
    with serving(graph_copy) as server:
        (graph_copy / "CURRENT").write_text("000009")
        assert requests.post(f"{server.url}/api/predict", json={"title": "black hole"}).json()["classes"]
        assert "still serving generation 000001" in server.log
        shutil.rmtree(graph_copy)
        shutil.copytree(published_graph, graph_copy)
        assert requests.get(f"{server.url}/healthz").json()["documents"] == 4


@pytest.mark.parametrize(
    ("path", "headers", "prefix"),
    [
        ("", {"X-Forwarded-Prefix": "/other/"}, "/other"),
        ("/other", {"X-Forwarded-Prefix": "/other"}, "/other"),
        ("/maths", {}, "/maths"),
        ("", {"Host": "graph.example"}, "/maths"),
        ("", {"X-Forwarded-Prefix": "//elsewhere.example"}, ""),
        ("", {}, ""),
    ],
)
def test_under_a_path_prefix(published_url, path, headers, prefix):
    shown = html.fromstring(requests.get(f"{published_url}{path}/class/A?format=html", headers=headers).text)
    assert f"{prefix}/scheme" in shown.xpath("//a/@href")
    assert requests.get(f"{published_url}{path}/openapi.json", headers=headers).json()["servers"] == [
        {"url": prefix or "/"}
    ]


def test_it_says_when_it_is_reached_under_another_base(published_graph, published_url):
    proxied = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "graph.example", "X-Forwarded-Prefix": "/maths"}
    assert requests.get(f"{published_url}/healthz", headers=proxied).json()["notice"] is None
    with serving(published_graph, "--trusted-proxy", "192.0.2.1") as server:
        assert f"reached at {server.url}/" in requests.get(f"{server.url}/healthz", headers=proxied).json()["notice"]
        assert "--base-iri" in server.log


def test_the_log_holds_no_text_of_a_request(server):
    requests.get(f"{server.url}/predict_text_mscs?text=unpublished")
    requests.post(f"{server.url}/api/predict", data="unpublished")
    ask(server.url, "ASK { 'unpublished' " + "{" * 50_000)
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as connection:
        connection.sendall(b"GET /predict_text_mscs?text=an unpublished text HTTP/1.1\r\n\r\n")
        assert b" 400 " in connection.recv(1000)
    assert "unpublished" not in server.log


def test_ctrl_c_stops_it_cleanly(sample_graph):
    with serving(sample_graph, start_new_session=True) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert ask(server.url, "ASK {}").ok
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.log


def test_what_stops_it_from_starting_is_one_line(sample_graph, graph_copy, server_url, tmp_path):
    shutil.rmtree(graph_copy / "generations/000001/store")
    cases = [
        ([tmp_path / "none"], "there is no graph"),
        ([graph_copy, "--port", 0], "mathkg rebuild"),
        ([sample_graph, "--port", server_url.rpartition(":")[2]], "Address already in use"),
        ([sample_graph, "--trusted-proxy", "nginx"], "--trusted-proxy"),
    ]
    for arguments, named in cases:
        result = mathkg("serve", *arguments, check=False, timeout=120)
        assert result.returncode != 0
        assert named in result.stderr.splitlines()[-1]


def test_the_manual_has_every_option_and_route(server_url):
    manual = "".join((ROOT / "docs" / name).read_text() for name in ("http.md", "production.md", "endpoint.md"))
    options = [option.opts[0] for option in command.params if option.opts[0].startswith("--")]
    routes = requests.get(f"{server_url}/openapi.json").json()["paths"]
    assert [name for name in [*options, *routes] if name.replace("{project_id}", "ID") not in manual] == []
