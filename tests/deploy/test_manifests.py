"""What can be checked of the image, the Compose stack and the manifests with no engine."""

import json
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection
from pathlib import Path

import pytest
import trustme
import yaml

from foreword import Client
from tests.servers import environment, eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
SECRETS = {"FOREWORD_TOKEN": "a-token-for-these-tests", "REDIS_PASSWORD": "secret"}


def run(*command, **variables):
    return subprocess.run(
        command, cwd=DEPLOY, env=environment(**variables), capture_output=True, text=True
    )


def compose(*files, **variables):
    chosen = [f"--file={name}" for name in ("compose.yaml", *files)]
    return run(
        "docker-compose", "--env-file=/dev/null", *chosen, "config", "--format=json", **variables
    )


def services(*files, **variables):
    done = compose(*files, **SECRETS, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.mark.full
def test_the_dockerfile_passes_hadolint():
    done = run("hadolint", "Dockerfile")
    assert done.returncode == 0, done.stdout


@pytest.mark.full
@pytest.mark.parametrize("secret", SECRETS)
def test_compose_has_no_default_secret(secret):
    done = compose(**SECRETS | {secret: ""})
    assert done.returncode != 0
    assert secret in done.stderr


@pytest.mark.full
def test_compose_faces_other_machines_only_with_tls():
    def hosts(stack):
        return [(n, p.get("host_ip")) for n, s in stack.items() for p in s.get("ports", [])]

    assert hosts(services()) == [("proxy", "127.0.0.1")]
    with_tls = services("compose.tls.yaml")
    assert hosts(with_tls) == [("proxy", None)]
    assert with_tls["proxy"]["environment"]["PROXY_CERTIFICATE"]


@pytest.mark.full
def test_compose_loads_the_starter_model_or_the_one_named():
    assert services()["loader"]["command"] == ["load"]
    assert services(MODEL="news.fwd")["loader"]["command"] == ["load", "/models/news.fwd"]


@pytest.mark.full
def test_the_manifests_fit_the_kubernetes_schemas():
    import kubernetes_validate

    rendered = run("kubectl", "kustomize", ".")
    assert rendered.returncode == 0, rendered.stderr
    loader = yaml.safe_load((DEPLOY / "kubernetes/loader.yaml").read_text())
    manifests = [*yaml.safe_load_all(rendered.stdout), loader]
    assert {"Deployment", "StatefulSet", "Job"} < {manifest["kind"] for manifest in manifests}
    for manifest in manifests:
        kubernetes_validate.validate(manifest, kubernetes_validate.latest_version(), strict=True)


def test_the_probes_pass_with_tls_and_no_token(redis_server, start_server, small_model, tmp_path):
    deployment = next(yaml.safe_load_all((DEPLOY / "kubernetes/replicas.yaml").read_text()))
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    authority, trusted, pair = trustme.CA(), tmp_path / "ca.pem", tmp_path / "pair.pem"
    authority.cert_pem.write_to_path(trusted)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
    local = SECRETS | {
        "FOREWORD_REDIS": redis_server.url,
        "FOREWORD_TLS_CERT": str(pair),
        "FOREWORD_TLS_KEY": str(pair),
    }
    variables = {
        each["name"]: local.get(each["name"]) or each["value"] for each in container["env"]
    }
    server = start_server("--metrics", "127.0.0.1:0", env=variables)
    scheme, address = server.monitor.split("://")
    context = ssl.create_default_context(cafile=trusted)

    def status(kind):
        probe = container[f"{kind}Probe"]["httpGet"]
        assert (probe["scheme"], probe["port"]) == (scheme.upper(), "metrics")
        with closing(HTTPSConnection(address, context=context, timeout=30)) as link:
            link.request("GET", probe["path"])
            return link.getresponse().status

    # Before the loader has run, a replica must be neither restarted nor sent traffic.
    assert [status(kind) for kind in ("startup", "liveness", "readiness")] == [200, 200, 503]
    redis_server.load(small_model)
    eventually(lambda: status("readiness") == 200)
    with Client(server.target, token=SECRETS["FOREWORD_TOKEN"], tls_ca=trusted) as client:
        assert client.suggest("How are ").suggestions[0].text == "you"
