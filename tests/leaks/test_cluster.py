"""A real Ray of two nodes, on loopback."""

import os
import time
from contextlib import suppress
from ipaddress import ip_address

import msgspec
import polars as pl
import psutil
import pytest

from curation import dedup
from curation.engines import open_engine
from curation.engines.cluster import on_loopback
from curation.leaks import leak_check, sweep
from sources.errors import CurateError
from tests.duplicates.test_command import write_corpus
from tests.leaks.texts import HOST, ITEM, OTHER

pytest.importorskip("ray")


@pytest.fixture(scope="module")
def cluster():
    with on_loopback():
        import ray
        from ray.cluster_utils import Cluster

        nodes = Cluster()
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, num_gpus=1)  # Ray counts GPUs without needing to see them.
            ray.init(nodes.address, log_to_driver=False)
            yield ray
        finally:
            ray.shutdown()
            nodes.shutdown()


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(sweep, "SHARD_BYTES", range(40_000, 40_001))


def test_tasks_reach_both_nodes_each_with_a_gpu_and_workers_are_reused(cluster, tmp_path):
    deadline = time.time() + 60

    def where(_):
        node = cluster.get_runtime_context().get_node_id()
        (tmp_path / node).touch()
        # Or one node could do all of these before the other has started a worker.
        while len(list(tmp_path.iterdir())) < 2 and time.time() < deadline:
            time.sleep(0.05)
        return node, os.getpid(), len(cluster.get_gpu_ids())

    with open_engine("ray") as engine:
        places = set(engine.map(where, range(40), gpus=1))
    assert len({node for node, _, _ in places}) == len(places) == 2
    assert {gpus for _, _, gpus in places} == {1}


def test_it_listens_on_loopback_alone_and_has_no_api_server(cluster):
    ours = psutil.Process().children(recursive=True)
    hosts = [ip_address(c.laddr.ip) for each in ours for c in each.net_connections() if c.status == psutil.CONN_LISTEN]
    assert hosts and all((getattr(host, "ipv4_mapped", None) or host).is_loopback for host in hosts)
    assert not [each for each in ours if any(word.endswith("dashboard.py") for word in each.cmdline())]


def test_findings_are_the_local_ones_though_workers_are_killed(cluster, small_shards, tmp_path, jsonl):
    texts = [ITEM if n % 97 == 0 else OTHER if n % 301 == 0 else HOST for n in range(12_000)]
    pl.DataFrame({"text": texts}).write_parquet(tmp_path / "b.parquet", row_group_size=500, compression="uncompressed")
    data, bench = [jsonl("a.jsonl", texts), tmp_path / "b.parquet"], jsonl("bench.jsonl", [ITEM, OTHER])
    killed = []

    def kill_workers(stage, done, total):
        if stage == "Scanning" and 0 < done < total / 2 and not killed:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if " ".join(child.cmdline()).startswith(("ray::_run", "ray::IDLE")):
                        child.kill()
                        killed.append(child.pid)

    local, spread = leak_check(data, bench), leak_check(data, bench, engine="ray", progress=kill_workers)
    assert killed and len(local.leaks) == 2 * (len(texts) - texts.count(HOST))
    assert msgspec.to_builtins(list(spread.leaks)) == msgspec.to_builtins(list(local.leaks))
    assert (spread.files, spread.items_sharing_8_words) == (local.files, local.items_sharing_8_words)


def test_a_workers_fault_comes_back_with_its_line(cluster, small_shards, tmp_path, jsonl):
    data, bench = jsonl("a.jsonl", [HOST] * 2000), jsonl("bench.jsonl", [ITEM])
    data.write_bytes(data.read_bytes() + b"{broken\n")
    with pytest.raises(CurateError, match=r"a\.jsonl:2001: "):
        leak_check(data, bench, engine="ray")
    (tmp_path / "b.jsonl.gz").write_text("plain")
    with pytest.raises(CurateError, match=r"b\.jsonl\.gz:1: the file is cut off or damaged"):
        leak_check(tmp_path / "b.jsonl.gz", bench, engine="ray")


def test_dedup_keeps_the_same_rows_as_on_one_machine(cluster, tmp_path, monkeypatch):
    data = write_corpus(tmp_path / "rows.jsonl")
    assert dedup(data, tmp_path / "local").kept < 800
    monkeypatch.setattr("curation.duplicates.corpus.run._SHARD_BYTES", 50_000)
    dedup(data, tmp_path / "ray", engine="ray")
    assert (tmp_path / "local/.curate.json").read_bytes() == (tmp_path / "ray/.curate.json").read_bytes()


def test_text_and_tables_with_no_header_give_the_same_findings(cluster, tmp_path, jsonl):
    (tmp_path / "a.txt").write_text(f"{HOST}\n{ITEM[:90]}\n{ITEM[90:]}\n")
    (tmp_path / "b.csv").write_text(f'"{ITEM}",a\nhello,b\n', "utf-16")
    arguments = [tmp_path / "a.txt", tmp_path / "b.csv"], jsonl("bench.jsonl", [ITEM])
    found = leak_check(*arguments, columns=["said", "kind"], text_fields="said", engine="ray").leaks
    assert [(leak.file[-5:], leak.row) for leak in found] == [("a.txt", 2), ("a.txt", 3), ("b.csv", 1)]
