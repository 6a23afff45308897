"""A throwaway real control plane on loopback."""

from __future__ import annotations

import ctypes
import json
import os
import secrets
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tools.binaries import program
from tools.kube import Kube, KubeError, eventually

CONTROLLERS = "deployment,replicaset,statefulset,daemonset,job,cronjob,garbagecollector,namespace"
_DISABLE = "--disable-admission-plugins"
# These wait for controllers that are not run here.
_WITHOUT_CONTROLLERS = f"{_DISABLE}=ServiceAccount,TaintNodesByCondition"
_PR_SET_PDEATHSIG = 1


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Sequence[object], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program until the block ends, or until this process dies."""
    prctl = ctypes.CDLL(None).prctl
    with log.open("ab") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={"PATH": os.defpath, "GOGC": "300"},  # Less garbage collection: CPU is scarcer than memory.
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class ControlPlane:
    """etcd and an API server. There is no kubelet: nodes are plain objects, and pods bind but never run."""

    def __init__(self, directory: Path, stack: ExitStack, api_flags: Sequence[str], toolset: str) -> None:
        self.directory = directory
        self.toolset = toolset
        self.port = free_port()
        self.server = f"https://127.0.0.1:{self.port}"
        self.token = secrets.token_hex(16)
        self.ca_file = directory / "apiserver.crt"
        self._stack = stack
        self._start_api_server(self._start_etcd(), api_flags)
        self.kube = Kube(self.port, self.ca_file, self.token)
        self.kubeconfig = self.write_kubeconfig("admin", self.token)

    def write_kubeconfig(self, name: str, token: str, server: str | None = None) -> Path:
        cluster = {"server": server or self.server, "certificate-authority": str(self.ca_file)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "throwaway", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "throwaway", "context": {"cluster": "throwaway", "user": name}}],
            "current-context": "throwaway",
        }
        path = self.directory / f"{name}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path

    def start_scheduler(self) -> None:
        self._start_client("kube-scheduler")

    def start_controllers(self, *more: str) -> None:
        self._start_client("kube-controller-manager", f"--controllers={','.join((CONTROLLERS, *more))}")

    def _start_client(self, name: str, *flags: str) -> None:
        speed = ("--kube-api-qps=1000", "--kube-api-burst=1000")
        self._start(name, f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0", *speed, *flags)

    def _start(self, name: str, *flags: str) -> subprocess.Popen[bytes]:
        path = program(name) if name == "etcd" else program(name, self.toolset)
        return self._stack.enter_context(running([path, *flags], self.directory / f"{name}.log"))

    def _start_etcd(self) -> str:
        url, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._start(
            "etcd",
            f"--data-dir={self.directory}/etcd",
            f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )
        return url

    def _start_api_server(self, etcd_url: str, extra_flags: Sequence[str]) -> None:
        tokens, key = self.directory / "tokens.csv", self.directory / "service-account.key"
        tokens.write_text(f"{self.token},admin,admin,system:masters\n")
        key.write_bytes(
            ec.generate_private_key(ec.SECP256R1()).private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
            )
        )
        process = self._start(
            "kube-apiserver",
            f"--etcd-servers={etcd_url}",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/16",
            f"--cert-dir={self.directory}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            *(() if any(flag.startswith(_DISABLE) for flag in extra_flags) else (_WITHOUT_CONTROLLERS,)),
            *extra_flags,
        )
        eventually(lambda: self._is_ready(process), "the API server")

    def _is_ready(self, process: subprocess.Popen[bytes]) -> bool:
        if process.poll() is not None:
            raise RuntimeError((self.directory / "kube-apiserver.log").read_text()[-2000:])
        try:
            return bool(Kube(self.port, self.ca_file, self.token).request("GET", "/readyz") == "ok")
        except (OSError, KubeError):
            return False


ADMISSION_POLICY_FLAGS = (
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
)


@contextmanager
def control_plane(
    api_flags: Sequence[str] = ADMISSION_POLICY_FLAGS, toolset: str = "kubernetes"
) -> Iterator[ControlPlane]:
    with ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="podspec-"))
        yield ControlPlane(Path(directory), stack, api_flags, toolset)
