"""A real control plane on loopback, whose programs end with the process that started them."""

from __future__ import annotations

import ctypes
import json
import os
import secrets
import signal
import socket
import subprocess
from base64 import encodebytes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .._errors import PodspecError
from .client import Kube, KubeError, eventually

ADMISSION_POLICY_FLAGS = (
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
)
# etcd asks for no credential, so it listens only on sockets in the private directory.
# It insists on socket names of the form HOST:PORT.
_ETCD, _ETCD_PEER = "unix://etcd:1", "unix://etcd:2"
# This option of prctl(2) has the kernel send a signal to a process when its parent dies.
_PR_SET_PDEATHSIG = 1


def free_port() -> int:
    """Return a port on loopback on which nothing listens now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Sequence[object], log: Path, directory: Path | None = None) -> Iterator[subprocess.Popen[bytes]]:
    """Run a program until the block ends or this process dies, and append its output to `log`."""
    prctl = ctypes.CDLL(None).prctl
    with log.open("ab") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # GOGC makes Go collect garbage less often, since CPU is scarcer than memory in a test run.
            env={"PATH": os.defpath, "GOGC": "300"},
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def admin_kubeconfig(directory: Path) -> Path:
    """Return the path of the administrator's kubeconfig in a control plane's directory."""
    return directory / "admin.kubeconfig"


def connect(kubeconfig: Path) -> Kube:
    """Return a client for a control plane that another process runs."""
    config = json.loads(kubeconfig.read_text())
    cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
    return Kube(urlsplit(cluster["server"]).port, Path(cluster["certificate-authority"]), user["token"])


class ControlPlane:
    """etcd and an API server, which run until `stack` closes.

    `directory` will hold credentials, so the caller must make sure that no other user can enter it.
    """

    def __init__(
        self, directory: Path, stack: ExitStack, api_flags: Sequence[str], find_program: Callable[[str], Path]
    ) -> None:
        self.directory = directory
        self.port = free_port()
        self.server = f"https://127.0.0.1:{self.port}"
        self.token = secrets.token_hex(16)
        self.ca_file = directory / "apiserver.crt"
        self._stack = stack
        self._find_program = find_program
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._start_etcd()
        self._start_api_server(api_flags)
        self.kube = Kube(self.port, self.ca_file, self.token)
        self.kubeconfig = self.write_kubeconfig("admin", self.token)

    def write_kubeconfig(self, name: str, token: str, server: str | None = None) -> Path:
        """Write a kubeconfig for a token, and return its path. `server` replaces the API server's own URL."""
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
        """Start kube-scheduler, without waiting for it."""
        self._start_client("kube-scheduler")

    def start_controllers(self, *names: str) -> None:
        """Start kube-controller-manager with the named controllers, without waiting for it."""
        self._start_client("kube-controller-manager", f"--controllers={','.join(names)}")

    def check_programs(self) -> None:
        """Raise an error, with the end of the program's log, if one of the programs has ended."""
        for name, process in self._processes.items():
            if process.poll() is not None:
                log = (self.directory / f"{name}.log").read_text(errors="replace")
                raise PodspecError(f"{name} has ended with status {process.returncode}:\n{log[-1500:]}")

    def wait_for(self, request: Callable[[], object], what: str) -> None:
        """Repeat a request until it succeeds. If a program ends meanwhile, raise an error at once."""

        def succeeds() -> bool:
            self.check_programs()
            try:
                return bool(request())
            except (OSError, KubeError):
                return False

        eventually(succeeds, what)

    def _start_client(self, name: str, *flags: str) -> None:
        """Start a program that talks to the API server and serves nothing itself."""
        rate_limits = ("--kube-api-qps=1000", "--kube-api-burst=1000")
        kubeconfig = f"--kubeconfig={self.kubeconfig}"
        self._start(name, kubeconfig, "--leader-elect=false", "--secure-port=0", *rate_limits, *flags)

    def _start(self, name: str, *flags: str) -> None:
        command = [self._find_program(name), *flags]
        self._processes[name] = self._stack.enter_context(
            running(command, self.directory / f"{name}.log", self.directory)
        )

    def _start_etcd(self) -> None:
        self._start(
            "etcd",
            "--data-dir=etcd",
            f"--listen-client-urls={_ETCD}",
            f"--advertise-client-urls={_ETCD}",
            f"--listen-peer-urls={_ETCD_PEER}",
            f"--initial-advertise-peer-urls={_ETCD_PEER}",
            f"--initial-cluster=default={_ETCD_PEER}",
            "--unsafe-no-fsync",
        )

    def _start_api_server(self, extra_flags: Sequence[str]) -> None:
        tokens, key = self.directory / "tokens.csv", self.directory / "service-account.key"
        tokens.write_text(f"{self.token},admin,admin,system:masters\n")
        key.write_text(_new_signing_key())
        self._start(
            "kube-apiserver",
            f"--etcd-servers={_ETCD}",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/16",
            f"--cert-dir={self.directory}",
            f"--token-auth-file={tokens}",
            "--anonymous-auth=false",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            *extra_flags,
        )
        self.wait_for(lambda: Kube(self.port, self.ca_file, self.token).request("GET", "/readyz"), "the API server")


def _new_signing_key() -> str:
    """Return a new private key in PEM form, with which the API server signs service account tokens.

    A P-256 key is a random number in a fixed DER frame, so the host needs no cryptography library.
    """
    number = (1 + secrets.randbelow(2**255)).to_bytes(32, "big")
    der = bytes.fromhex("30310201010420") + number + bytes.fromhex("a00a06082a8648ce3d030107")
    label = "EC PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{encodebytes(der).decode()}-----END {label}-----\n"
