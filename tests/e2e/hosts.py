"""Two hosts on this machine: namespaces with their own names, processes and network, joined by one virtual cable."""

import contextlib
import os
import shutil
import subprocess

import pytest
from conftest import MPI_ENVIRONMENT, run, start

ADDRESSES = {"alpha": "10.77.0.1", "beta": "10.77.0.2"}
NAMESPACES = ["--net", "--uts", "--mount", "--pid"]
SYSTEM_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
OVER_TCP = MPI_ENVIRONMENT | {
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_oob_tcp_if_include": "cable",
    "OMPI_MCA_btl_tcp_if_include": "cable",
}
# The first process of a host. When its input ends, the kernel ends all others.
INIT = """
hostname "$1" && mount --bind "$2" /etc/hosts && mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /dev/shm &&
  ip link set lo up && echo ready && read
"""


def skip_without(*tools):
    for tool in tools:
        if not shutil.which(tool, path=SYSTEM_PATH):
            pytest.skip(f"{tool} is not installed")


class Host:
    def __init__(self, name, hosts_file):
        self.name = name
        command = ["unshare", *NAMESPACES, "--fork", "--mount-proc", "bash", "-c", INIT, "init", name, hosts_file]
        self.holder = start(command, stdin=subprocess.PIPE, env={"PATH": SYSTEM_PATH})
        if self.holder.stdout.readline() != "ready\n":
            pytest.skip(f"cannot create namespaces: {self.holder.communicate()[1].strip()}")

    def enter(self, folder="/"):
        """The words that run a command on this host."""
        spaces = f"/proc/{self.holder.pid}/ns"
        joined = [f"--{space}={spaces}/{name}" for space, name in [("net", "net"), ("uts", "uts"), ("mount", "mnt")]]
        return ["nsenter", *joined, f"--pid={spaces}/pid_for_children", "env", f"--chdir={folder}"]

    def run(self, *command, cwd="/", env=None, **options):
        return run([*self.enter(cwd), *command], env={"PATH": SYSTEM_PATH} | OVER_TCP | (env or {}), **options)

    def close(self):
        self.holder.communicate(timeout=60)


@contextlib.contextmanager
def two_hosts(folder):
    """Skips the test where namespaces cannot be made. Whatever was started on the hosts ends with them."""
    skip_without("unshare", "nsenter", "ip")
    hosts_file = folder / "hosts"
    hosts_file.write_text("127.0.0.1 localhost\n" + "".join(f"{at} {name}\n" for name, at in ADDRESSES.items()))
    with contextlib.ExitStack() as stack:
        hosts = [stack.enter_context(contextlib.closing(Host(name, hosts_file))) for name in ADDRESSES]
        near, far = (["name", "cable", "netns", host.holder.pid] for host in hosts)
        cable = run(["ip", "link", "add", *near, "type", "veth", "peer", *far], env={"PATH": SYSTEM_PATH}, status=None)
        if cable.returncode != 0:
            pytest.skip(f"cannot join the namespaces: {cable.stderr.strip()}")
        for host in hosts:
            host.run("ip", "address", "add", f"{ADDRESSES[host.name]}/24", "dev", "cable")
            host.run("ip", "link", "set", "cable", "up")
        yield hosts
