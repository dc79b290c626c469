"""The clients of docs/clients.md."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import trustme

from tests.servers import environment

pytestmark = pytest.mark.full

ROOT = Path(__file__).parents[2]
TOKEN = "a-token-for-these-tests"


@pytest.fixture
def target(start_server, small_model):
    return start_server("--model-file", small_model, "--token", TOKEN).target


def test_grpcurl_finds_predict_by_reflection(target):
    command = ["grpcurl", "-plaintext", "-H", f"authorization: Bearer {TOKEN}", "-d", "@", target]
    output = subprocess.check_output(
        [*command, "foreword.v1.PredictorService/Predict"],
        input='{"text": "How are ", "sequence": 1} {"text": "How are y", "sequence": 2}',
        text=True,
    )
    replies = json.loads("[" + output.replace("}\n{", "},{") + "]")
    firsts = [(reply["sequence"], reply["suggestions"][0]["text"]) for reply in replies]
    assert firsts == [("1", "you"), ("2", "you")]


def test_the_node_example_prints_a_bar_for_each_key(target, start_server, small_model, tmp_path):
    for folder in ("examples/node", "protos"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("node_modules")
        )
    example = tmp_path / "examples/node"
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=example, check=True)
    authority, ca, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "both.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(pem)
    secure = start_server("--model-file", small_model, "--tls-cert", pem, "--tls-key", pem).target
    for address, settings in (
        (target, {"FOREWORD_TOKEN": TOKEN, "FOREWORD_TLS": "0"}),
        (secure.replace("127.0.0.1", "localhost"), {"FOREWORD_TLS_CA": str(ca)}),
    ):
        bars = subprocess.check_output(
            ["node", "predict.js", "How are y", address],
            cwd=example,
            env=environment(**settings),
            text=True,
        ).splitlines()
        assert len(bars) == len("How are y")
        assert bars[-1].startswith('"How are y"  you')
